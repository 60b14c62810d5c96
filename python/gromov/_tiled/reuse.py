"""Stored matrices for the commands that reuse them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gromov._graph.graph import Graph, graph_list
from gromov._solve.keywords import OPTIONS
from gromov._solve.options import Options
from gromov._solve.result import PairwiseResult
from gromov._solve.signatures import defaults_of
from gromov._tiled.job import Job
from gromov._tiled.pairwise import pairwise
from gromov._tiled.store import describe, name_for, read_attributes


def stored_pairwise(
    path: Path, graphs: Iterable[Graph], others: Iterable[Graph] | None = None, **keywords: Any
) -> PairwiseResult:
    """`pairwise` with its `keywords`, for commands that reuse matrices.

    A finished matrix is loaded, an unfinished one continued, and a missing one computed and kept.

    Args:
        path: If it ends in ".zarr", one store, such as `gromov pairwise -o` writes. Other inputs or
            options than its own raise a ValueError that names the difference; `stored_options`
            gives its own. Any other path is a folder, made if need be, with a store for each matrix
            that is asked for, as a search over alpha needs. Nothing is refused there.
    """
    if path.suffix.lower() == ".zarr":
        return pairwise(graphs, others, out=path, **keywords)
    options = Options.among(defaults_of(OPTIONS, is_job=True) | keywords)
    columns = None if others is None else graph_list(others, "others")
    job = Job.checked(graph_list(graphs, "graphs"), columns, options)
    path = path.expanduser()
    path.mkdir(exist_ok=True)
    store = path / name_for(describe(job))
    keywords |= vars(job.options)
    return pairwise(job.graphs, job.others, out=store, **keywords)


def stored_options(path: Path) -> dict[str, Any]:
    """The keywords with which `pairwise` made the store at `path`."""
    return read_attributes(path.expanduser())["options"]
