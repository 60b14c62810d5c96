"""The files of --plot."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gromov._base.atomic import blamed_on
from gromov.cli._output import output_file
from gromov.plot._style import matplotlib

WIDE = (10, 4.8)
SQUARE = (7, 6)


@contextmanager
def picture_file(
    path: Path | None, size: tuple[float, float], inputs: Iterable[Path | None]
) -> Iterator[Any]:
    """Axes to draw on, which are saved when the block ends well, or None without a path.

    Enter it before the long work: it fails at once without Matplotlib, or where `output_file` does.
    """
    with output_file(path, (".png", ".svg", ".pdf"), inputs) as draft:
        if draft is None:
            yield None
            return
        figure = matplotlib("figure").Figure(figsize=size, layout="constrained")
        yield figure.add_subplot()
        with blamed_on(draft):
            figure.savefig(draft, dpi=150, bbox_inches="tight")
