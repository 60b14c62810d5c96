"""Turns for processes that write to the same place."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path, before_waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Waits for the lock on this file, which may stay. The lock ends with the block or the process.

    Goes on at once where the file cannot be locked, as on some network file systems.
    """
    import filelock  # It is slow to import.

    # A soft lock would outlive a run that is killed on another machine.
    lock = filelock.FileLock(path, fallback_to_soft=False)
    with ExitStack() as stack:
        with suppress(OSError):
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except filelock.Timeout:
                before_waiting()
                stack.enter_context(lock)
        yield


def is_abandoned(path: Path) -> bool:
    """Whether this lock file exists and is known to have no holder. It creates nothing."""
    import filelock

    try:
        with path.open("r+b") as file:
            return filelock.lock_descriptor(file.fileno(), blocking=False)
    except OSError:
        return False
