"""The files of --plot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gromov.cli._output import output_file
from gromov.plot._style import matplotlib

WIDE = (10, 4.8)
SQUARE = (7, 6)


@contextmanager
def picture_file(path: Path | None, size: tuple[float, float]) -> Iterator[Any]:
    """Axes to draw on, which are saved when the block ends well, or None without a path.

    Enter it before the long work: it fails at once without Matplotlib or a writable path.
    """
    with output_file(path, (".png", ".svg", ".pdf")) as draft:
        if draft is None:
            yield None
            return
        figure = matplotlib("figure").Figure(figsize=size, layout="constrained")
        yield figure.add_subplot()
        figure.savefig(draft, dpi=150, bbox_inches="tight")
