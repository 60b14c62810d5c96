"""A distance matrix to compute, and its division into tiles."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gromov import _core
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov._solve.alignment import aligned_lists
from gromov._solve.choices import chosen
from gromov._solve.options import Options
from gromov._solve.posed import natives

Shape = tuple[int, int]

# Rough seconds for a pair of graphs of n and m nodes, over (n m)^1.25. No result depends on them.
_PACE = {"fast": 6e-9, "balanced": 3e-8, "thorough": 4e-7}


class Tile(NamedTuple):
    """A position in the grid of tiles."""

    row: int
    column: int


class Matrices(NamedTuple):
    cost: FloatArray
    distance: FloatArray
    converged: NDArray[np.bool_]


@dataclass(frozen=True)
class Grid:
    shape: Shape
    tile_shape: Shape
    is_symmetric: bool

    def tiles(self) -> Iterator[Tile]:
        """Those to solve: of a symmetric matrix, the lower triangle."""
        rows, columns = (-(-n // k) for n, k in zip(self.shape, self.tile_shape, strict=True))
        for row in range(rows):
            for column in range(row + 1 if self.is_symmetric else columns):
                yield Tile(row, column)

    def cells(self, tile: Tile) -> tuple[slice, slice]:
        rows, columns = (
            slice(place * step, min((place + 1) * step, size))
            for place, step, size in zip(tile, self.tile_shape, self.shape, strict=True)
        )
        return rows, columns

    def is_diagonal(self, tile: Tile) -> bool:
        """Whether the tile is its own mirror image."""
        return self.is_symmetric and tile.row == tile.column

    def pairs(self, tile: Tile) -> int:
        rows, columns = (span.stop - span.start for span in self.cells(tile))
        return rows * (rows + 1) // 2 if self.is_diagonal(tile) else rows * columns

    def images(self, tile: Tile) -> list[Tile]:
        """The tile and, if there is one, its mirror image."""
        has_mirror = self.is_symmetric and tile.row != tile.column
        return [tile, Tile(tile.column, tile.row)] if has_mirror else [tile]

    def place(self, tile: Tile, values: Matrices, into: Sequence[Any]) -> None:
        """Fills the tile's images in three arrays, `cost` last."""
        for array, part in reversed(list(zip(into, values, strict=True))):
            for image in self.images(tile):
                array[self.cells(image)] = part if image == tile else part.T


@dataclass(frozen=True)
class Job:
    """Checked inputs of `pairwise`. `options` are settled, so a tile has the bits that it has in
    the whole matrix.
    """

    graphs: list[Graph]
    others: list[Graph] | None
    options: Options
    is_symmetric: bool

    @classmethod
    def checked(cls, graphs: list[Graph], others: list[Graph] | None, options: Options) -> "Job":
        if not graphs or others == []:
            raise ValueError(f"{'others' if graphs else 'graphs'} is empty")
        graphs, others = aligned_lists(options, graphs, others, "others")
        if others is not None:  # First, so that a message names the right list.
            options.without_auto().settled(graphs, others)
        settled = chosen(options, others or graphs)
        if others is not None:
            return cls(graphs, others, settled.settled(graphs, others), is_symmetric=False)
        return cls(graphs, None, settled, settled.is_symmetric(graphs))

    @property
    def columns(self) -> list[Graph]:
        return self.graphs if self.others is None else self.others

    def stored_options(self) -> dict[str, Any]:
        """A store that names no method is dense, as all were before there was a choice."""
        stored = self.options.stored() | {"method": self.options.method}
        if self.options.is_dense([*self.graphs, *(self.others or ())]):
            del stored["method"]
        return stored

    def grid(self, tile_shape: Shape | None = None) -> Grid:
        shape = len(self.graphs), len(self.columns)
        return Grid(shape, tile_shape or _tile_shape(self), self.is_symmetric)

    def threads(self, grid: Grid, n_jobs: int) -> int:
        """How many tiles this machine solves at once. Raises unless they fit its memory."""
        graphs = natives(self.options, self.graphs), natives(self.options, self.others or ())
        return _core.tile_threads(*graphs, *grid.tile_shape, n_jobs, self.options.native())


def solve_tile(
    rows: list[Graph],
    columns: list[Graph] | None,
    options: Options,
    poll: Callable[[], None] = lambda: None,
) -> Matrices:
    """On this thread, without the GIL. `poll` runs every 50 ms, and cancels by raising."""
    graphs = natives(options, rows), natives(options, columns or ())
    return Matrices(*_core.tile(*graphs, options.native(), poll))


def _tile_shape(job: Job) -> Shape:
    """A thousand tiles would suit any number of threads, but a tile should take long enough to
    hide its overhead, be cheap to lose, and not add to millions of files.
    """
    n, m = len(job.graphs), len(job.columns)
    seconds = _PACE[job.options.effort] * math.prod(
        np.mean([len(graph) ** 1.25 for graph in side]) for side in (job.graphs, job.columns)
    )
    pairs = np.clip(n * m / 32**2, 0.5 / seconds, 4 / seconds)
    pairs = int(np.clip(max(pairs, n * m / 256**2), 1, 512**2))
    short = min(n, m, math.isqrt(pairs))
    long = short if job.is_symmetric else min(max(n, m), pairs // short)
    return (short, long) if n <= m else (long, short)
