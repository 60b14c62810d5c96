"""The progress bar of long calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

ProgressCallback = Callable[[int, int], object]


@contextmanager
def progress_callback(
    progress: bool | ProgressCallback, description: str
) -> Iterator[ProgressCallback | None]:
    """What to call with (done, total): the user's function, a bar on standard error, or None."""
    if callable(progress):
        yield progress
    elif not progress:
        yield None
    else:
        from rich.console import Console
        from rich.progress import Progress

        with Progress(
            console=Console(stderr=True), auto_refresh=False, redirect_stdout=False
        ) as bar:
            task = bar.add_task(description, total=None)

            def show(done: int, total: int) -> None:
                # Without a total the bar pulses, which suits a single unit of work.
                bar.update(task, completed=done, total=total if total > 1 else None, refresh=True)

            yield show
            bar.update(task, completed=1, total=1)
