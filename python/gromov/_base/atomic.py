"""Output that appears whole or not at all."""

import errno
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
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
def scratch_beside(path: Path, prefix: str = ".gromov-") -> Iterator[Path]:
    """A temporary folder on the file system of `path`, which a full disk is then blamed on."""
    try:
        scratch = tempfile.TemporaryDirectory(prefix=prefix, dir=path.resolve().parent)
    except FileNotFoundError:
        raise ValueError(f"cannot write {path}: there is no folder {path.parent}") from None
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None
    with scratch as folder:
        try:
            yield Path(folder)
        except OSError as error:
            if error.errno in _NO_ROOM and str(error.filename or folder).startswith(folder):
                raise OSError(error.errno, error.strerror, str(path)) from None
            raise
