"""Distance matrices between many graphs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gromov import _core
from gromov._convert import FloatArray, as_integer
from gromov._graph import Graph, native_graphs
from gromov._options import MAX_ITERATIONS, fgw_options, variant
from gromov._progress import ProgressCallback, progress_callback


@dataclass(frozen=True, eq=False, kw_only=True)
class PairwiseResult:
    """The fields of `Result` for every pair, each as a matrix."""

    cost: FloatArray
    distance: FloatArray
    converged: NDArray[np.bool_]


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
) -> PairwiseResult:
    """`fused_gromov_wasserstein`, bit for bit, between each of `graphs` and each of `others`.

    Args:
        others: By default `graphs`, which gives symmetric matrices with a zero diagonal.
        n_jobs: Threads: -1 for all cores, -2 for all but one. No result depends on it.
        progress: True for a bar on standard error, or a function of (done, total).
    """
    rows = native_graphs(graphs, "graphs")
    columns = None if others is None else native_graphs(others, "others")
    options = fgw_options(alpha, q, feature_metric, feature_power, effort, seed, max_iterations)
    options.variant = variant(mass, semirelaxed, loss, regularization)
    threads = as_integer(n_jobs, "n_jobs")
    with progress_callback(progress, "Comparing graphs") as callback:
        cost, distance, converged = _core.pairwise(rows, columns, options, threads, callback)
    return PairwiseResult(cost=cost, distance=distance, converged=converged)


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
