"""The graphs that are nearest to a query."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from gromov import _core
from gromov._base.convert import FloatArray, as_integer, as_jobs
from gromov._base.progress import ProgressCallback, progress_callback
from gromov._graph.graph import Graph, graph_list
from gromov._solve.alignment import aligned_lists
from gromov._solve.choices import chosen
from gromov._solve.display import Displayed
from gromov._solve.keywords import MatchKeywords
from gromov._solve.options import Options
from gromov._solve.posed import natives
from gromov._solve.queries import Queries, as_queries
from gromov._solve.signatures import job


@dataclass(frozen=True, eq=False, kw_only=True)
class NearestResult(Displayed):
    """A row per query, nearest first; of equal costs the lower index comes first.

    Attributes:
        solves: The number of pairs that no bound ruled out.
        alpha: The weight that the structure had.
        options: The keywords that repeat this result to the bit, with each "auto" resolved.
    """

    indices: NDArray[np.int64]
    cost: FloatArray
    distance: FloatArray
    solves: int
    alpha: float | None = None
    options: dict[str, Any] | None = field(default=None, repr=False)

    @classmethod
    def _of(cls, native: tuple[Any, ...], options: dict[str, Any]) -> Self:
        found = dict(zip(("indices", "cost", "distance", "solves"), native, strict=True))
        return cls(**found, alpha=options["alpha"], options=options)


@job
def nearest(
    queries: Queries | None,
    graphs: Iterable[Graph],
    k: int,
    *,
    n_jobs: int = -1,
    progress: bool | ProgressCallback = False,
    **keywords: Unpack[MatchKeywords],
) -> NearestResult:
    """The k least entries in each row of `pairwise(queries, graphs)`, found with far fewer solves.

    Args:
        queries: One graph or several. None takes each of `graphs` and leaves itself out. Among
            molecules, a query may be a SMILES string.
    """
    options = Options(**keywords)
    graphs = graph_list(graphs, "graphs")
    asked = None if queries is None else as_queries(queries, graphs)
    columns, rows = aligned_lists(options, graphs, asked, "queries")
    options = chosen(options, columns)
    with progress_callback(progress, "Searching") as callback:
        found = _core.nearest(
            None if rows is None else natives(options, rows),
            natives(options, columns),
            as_integer(k, "k"),
            options.native(),
            n_jobs=as_jobs(n_jobs),
            progress=callback,
        )
    return NearestResult._of(found, options.keywords(nearest))
