"""Distance matrices between many graphs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gromov import _core
from gromov._convert import FloatArray, as_integer
from gromov._graph import Graph, native_graphs
from gromov._options import MAX_ITERATIONS, fgw_options
from gromov._progress import ProgressCallback, progress_callback


@dataclass(frozen=True, eq=False, kw_only=True)
class PairwiseResult:
    """The fields of `Result` for every pair, each as a matrix."""

    cost: FloatArray
    distance: FloatArray
    converged: NDArray[np.bool_]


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
    threads = as_integer(n_jobs, "n_jobs")
    with progress_callback(progress, "Comparing graphs") as callback:
        cost, distance, converged = _core.pairwise(rows, columns, options, threads, callback)
    return PairwiseResult(cost=cost, distance=distance, converged=converged)
