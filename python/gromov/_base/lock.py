"""Turns for processes that write to the same folder."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

if sys.platform != "win32":
    import fcntl


@contextmanager
def locked(folder: Path, before_waiting: Callable[[], None] = lambda: None) -> Iterator[bool]:
    """Waits for the folder's lock, which ends with the block or the process and leaves no file.

    Gives False, at once, where the folder cannot be locked, as on Windows and on some network file
    systems.
    """
    if sys.platform == "win32":
        yield False
        return
    with ExitStack() as stack:
        try:
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                before_waiting()
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            # Closing would not release it while a forked child lives.
            stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
            is_held = True
        except OSError:
            is_held = False
        yield is_held
