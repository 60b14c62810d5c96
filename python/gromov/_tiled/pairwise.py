"""Distance matrices between many graphs."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov import _core
from gromov._base.convert import FloatArray, as_integer
from gromov._base.progress import ProgressCallback, progress_callback
from gromov._graph.graph import Graph, native_graphs
from gromov._solve.options import MAX_ITERATIONS, fgw_options
from gromov._tiled.cluster import check_client
from gromov._tiled.job import Job, Matrices, native_options
from gromov._tiled.run import run_in_memory, run_into_store
from gromov._tiled.store import Store, describe


@dataclass(frozen=True, eq=False, kw_only=True)
class PairwiseResult:
    """The fields of `Result` for every pair, each as a matrix."""

    cost: FloatArray
    distance: FloatArray
    converged: NDArray[np.bool_]


class StoredResult(PairwiseResult):
    """Reads each matrix from a finished store on first use."""

    _path: Path
    _description: dict[str, Any]

    def __init__(self, path: Path, description: dict[str, Any]) -> None:
        vars(self).update(_path=path, _description=description)

    def __getattr__(self, name: str) -> Any:
        if name not in Matrices._fields:
            raise AttributeError(f"'PairwiseResult' object has no attribute {name!r}")
        return vars(self).setdefault(name, self._array(name)[:])

    def __repr__(self) -> str:
        return f"<PairwiseResult in {self._path}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy holds the matrices, since it may outlive the store."""
        return partial(PairwiseResult, **asdict(self)), ()

    def _all_converged(self) -> bool:
        """Without holding the matrix."""
        converged = self._array("converged")
        return all(converged.blocks[row].all() for row in range(converged.cdata_shape[0]))

    def _array(self, name: str) -> Any:
        """Checked each time, since another run may have taken the path."""
        return Store(self._path, self._description).finished_array(name)


@dataclass(frozen=True, eq=False, kw_only=True)
class NearestResult:
    """A row per query, nearest first; of equal costs the lower index comes first.

    Attributes:
        solves: The number of pairs that no bound ruled out.
    """

    indices: NDArray[np.int64]
    cost: FloatArray
    distance: FloatArray
    solves: int


def pairwise(
    graphs: Iterable[Graph],
    others: Iterable[Graph] | None = None,
    *,
    alpha: float | None = None,
    q: float = 2,
    feature_metric: str = "auto",
    feature_power: float | None = None,
    effort: str = "balanced",
    seed: int = 0,
    max_iterations: int = MAX_ITERATIONS,
    mass: float = 1,
    semirelaxed: bool = False,
    loss: str = "power",
    regularization: float = 0,
    n_jobs: int = -1,
    progress: bool | ProgressCallback = False,
    out: str | os.PathLike[str] | None = None,
    client: Any = None,
) -> PairwiseResult:
    """`fused_gromov_wasserstein`, bit for bit, between each of `graphs` and each of `others`.

    Args:
        others: By default `graphs`, which gives symmetric matrices with a zero diagonal.
        n_jobs: Threads: -1 for all cores, -2 for all but one. No result depends on it.
        progress: True for a bar on standard error, or a function of (done, total).
        out: The path of a Zarr store, which is filled tile by tile. The same call continues an
            interrupted run or loads a finished one; other inputs or options are refused. The result
            reads each matrix from the store on first use. Needs the extra `zarr`.
        client: A `distributed.Client`, whose workers solve the tiles in place of `n_jobs` threads.
    """
    options: dict[str, Any] = {
        "alpha": alpha,
        "q": q,
        "feature_metric": feature_metric,
        "feature_power": feature_power,
        "effort": effort,
        "seed": seed,
        "max_iterations": max_iterations,
        "mass": mass,
        "semirelaxed": semirelaxed,
        "loss": loss,
        "regularization": regularization,
    }
    threads = as_integer(n_jobs, "n_jobs")
    if not isinstance(out, str | os.PathLike | None):
        raise TypeError(f"out must be the path of a Zarr store, not {type(out).__name__}")
    if client is not None:
        check_client(client)
    with progress_callback(progress, "Comparing graphs") as report:
        if out is not None:
            job = Job.checked(graphs, others, options)
            path, description = Path(out).absolute(), describe(job)
            run_into_store(job, path, description, client, threads, report)
            return StoredResult(path, description)
        if client is not None:
            matrices = run_in_memory(Job.checked(graphs, others, options), client, report)
        else:
            rows = native_graphs(graphs, "graphs")
            columns = None if others is None else native_graphs(others, "others")
            native = native_options(**options)
            matrices = Matrices(*_core.pairwise(rows, columns, native, threads, report))
    return PairwiseResult(**matrices._asdict())


def nearest(
    queries: Graph | Iterable[Graph] | None,
    graphs: Iterable[Graph],
    k: int,
    *,
    alpha: float | None = None,
    q: float = 2,
    feature_metric: str = "auto",
    feature_power: float | None = None,
    effort: str = "balanced",
    seed: int = 0,
    max_iterations: int = MAX_ITERATIONS,
    n_jobs: int = -1,
    progress: bool | ProgressCallback = False,
) -> NearestResult:
    """The k least entries in each row of `pairwise(queries, graphs)`, found with far fewer solves.

    Args:
        queries: One graph or several. None takes each of `graphs` and leaves itself out.
    """
    queries = [queries] if isinstance(queries, Graph) else queries
    rows = None if queries is None else native_graphs(queries, "queries")
    columns = native_graphs(graphs, "graphs")
    options = fgw_options(alpha, q, feature_metric, feature_power, effort, seed, max_iterations)
    arguments = rows, columns, as_integer(k, "k"), options, as_integer(n_jobs, "n_jobs")
    with progress_callback(progress, "Searching") as callback:
        indices, cost, distance, solves = _core.nearest(*arguments, callback)
    return NearestResult(indices=indices, cost=cost, distance=distance, solves=solves)
