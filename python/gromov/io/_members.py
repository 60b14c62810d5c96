"""The files behind a path: itself, or what a folder or a zip holds."""

import gzip
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO

MAX_FILE_BYTES = 2**31
_ENCODING_ADVICE = (
    "save it as UTF-8, or give its encoding, as in --encoding windows-1252 or --encoding utf-16"
)


@dataclass(frozen=True)
class Member:
    """One file. `path` is absolute, treats a zip as a folder, and has no ".gz"."""

    path: PurePath
    shown: str
    named_by_user: bool
    stored_bytes: int
    open: Callable[[], IO[bytes]]
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def bytes(self) -> bytes:
        if self.stored_bytes <= MAX_FILE_BYTES:
            try:
                with self.open() as file:
                    is_gzip = self.shown.lower().endswith(".gz")
                    data = _up_to_the_limit(gzip.GzipFile(fileobj=file) if is_gzip else file)
            except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
                raise ValueError(getattr(error, "strerror", None) or error) from None
            if len(data) <= MAX_FILE_BYTES:
                return data
        raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES >> 30} GiB")

    def text(self, ignoring: str | None = None) -> str:
        """With every line ended by a line feed.

        What the pattern `ignoring` matches, such as comments, is removed and may hold any bytes.
        """
        name = self.encoding or "UTF-8"
        try:
            text = self.bytes().decode(name, "surrogateescape").removeprefix("\ufeff")
        except UnicodeError:
            raise ValueError(f"it is not {name} text; {_ENCODING_ADVICE}") from None
        text = re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
        text = re.sub(ignoring, "", text, flags=re.M) if ignoring else text
        if not text.isascii() and (byte := re.search("[\udc80-\udcff]", text)):
            line = text.count("\n", 0, byte.start()) + 1
            raise ValueError(f"it is not {name} text (line {line}); {_ENCODING_ADVICE}")
        return text


def members_of(path: Path, open_archives: ExitStack) -> Iterator[Member]:
    """In natural order (2 before 10), without hidden files."""
    if not path.is_dir():
        yield from _file_or_archive(path, True, open_archives)
        return
    files: list[Path] = []
    for folder, folders, names in os.walk(path, onerror=_raise, followlinks=True):
        here = Path(folder).resolve()
        folders[:] = [
            name
            for name in folders
            if not _is_hidden(name) and not here.is_relative_to((here / name).resolve())
        ]
        files += (Path(folder, name) for name in names if not _is_hidden(name))
    for file in sorted(files, key=_natural_order):
        yield from _file_or_archive(file, False, open_archives)


def _file_or_archive(path: Path, named_by_user: bool, open_archives: ExitStack) -> Iterator[Member]:
    location = PurePath(os.path.abspath(path))
    # A broken link in a folder fails when it is read, so that it can be skipped.
    size = (path.stat() if named_by_user or path.exists() else path.lstat()).st_size
    if path.suffix.lower() != ".zip":
        yield Member(_without_gz(location), str(path), named_by_user, size, lambda: path.open("rb"))
        return
    try:
        archive = open_archives.enter_context(zipfile.ZipFile(path))
    except zipfile.BadZipFile:
        raise ValueError(f"{path}: it is not a zip archive, or it is cut short") from None
    for entry in sorted(archive.infolist(), key=lambda entry: _natural_order(entry.filename)):
        parts = [part for part in re.split(r"[/\\]", entry.filename) if part not in ("", ".", "..")]
        if parts and entry.filename[-1] not in "/\\" and not any(map(_is_hidden, parts)):
            inside = _without_gz(location.with_suffix("").joinpath(*parts))
            shown = "/".join([str(path), *parts])
            yield Member(inside, shown, False, entry.file_size, partial(archive.open, entry))


def _up_to_the_limit(file: IO[bytes] | gzip.GzipFile) -> bytes:
    block = 2**24
    blocks = zip(
        range(MAX_FILE_BYTES // block + 1), iter(partial(file.read, block), b""), strict=False
    )
    return b"".join(data for _, data in blocks)


def _without_gz(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _natural_order(path: object) -> list[str | int]:
    return [int(run) if k % 2 else run for k, run in enumerate(re.split(r"([0-9]+)", str(path)))]


def _raise(error: OSError) -> None:
    raise error
