"""Output that appears whole or not at all."""

import errno
import itertools
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A path of the same name to write to, which replaces `path` if the block ends without error.

    Entering fails if `path` cannot be written, so enter before the long work.
    """
    if path.is_dir():
        raise ValueError(f"cannot write {path}: it is a folder")
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        yield path
        return
    destination = path.resolve()
    with scratch_beside(path) as scratch:
        yield (draft := scratch / path.name)
        if destination.exists():
            shutil.copymode(destination, draft)
        draft.replace(destination)


@contextmanager
def blamed_on(name: Path | str) -> Iterator[None]:
    """Gives this name to a full disk's error, since a failed write does not know its file."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM and error.filename is None:
            raise OSError(error.errno, error.strerror, str(name)) from None
        raise


@contextmanager
def scratch_beside(path: Path, prefix: str = ".gromov-") -> Iterator[Path]:
    """A temporary folder on the file system of `path`, which a full disk is then blamed on.

    Its name follows from that of `path`, so the next run finds and removes what a killed one left.
    """
    place = path.resolve()
    stem = f"{prefix}{zlib.crc32(os.fsencode(place.name)):08x}"
    names = (place.parent / f"{stem}-{number}" for number in itertools.count())
    with ExitStack() as claim:
        try:
            folder = next(name for name in names if _claimed(name, claim))
        except FileNotFoundError:
            raise ValueError(f"cannot write {path}: there is no folder {path.parent}") from None
        except OSError as error:
            raise ValueError(f"cannot write {path}: {error.strerror}") from None
        claim.callback(shutil.rmtree, folder, ignore_errors=True)
        try:
            yield folder
        except OSError as error:
            if error.errno in _NO_ROOM and Path(error.filename or folder).is_relative_to(folder):
                raise OSError(error.errno, error.strerror, str(path)) from None
            raise


def _claimed(folder: Path, claim: ExitStack) -> bool:
    """Makes the folder anew and locks it until `claim` ends, unless a running process has it."""
    with ExitStack() as held, suppress(OSError):
        if _locked(folder, held):
            shutil.rmtree(folder)
    try:
        folder.mkdir(0o700)
    except FileExistsError:
        return False
    try:
        return _locked(folder, claim)
    except OSError:  # Where nothing can be locked, nobody else removes the folder either.
        return True


def _locked(folder: Path, held: ExitStack) -> bool:
    """False if the folder is gone or another's. Raises where folders have no locks."""
    import filelock  # It is slow to import.

    try:
        descriptor = os.open(folder, os.O_RDONLY)
        held.callback(os.close, descriptor)
        is_held = filelock.lock_descriptor(descriptor, blocking=False)
        return is_held and os.path.samestat(os.fstat(descriptor), folder.lstat())
    except FileNotFoundError:
        return False
