"""The multiscale method against the low-rank solvers of POT and OTT-JAX, by CPU time.

Those take linear time only for squared Euclidean distances, so that is the structure here. It also
lets every plan's cost be summed in full.
"""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import ot
from scipy.sparse.linalg import LinearOperator, aslinearoperator

import gromov
from benchmarks._large_inputs import Array, cell_samples
from benchmarks._measure import Rows, duration, print_table

RANK = 40
LIMIT = 30
"""The seconds that a peer's iterations may take, as foreseen from a short run."""

Run: TypeAlias = tuple[float, LinearOperator]


def exact_cost(x: Array, y: Array, plan: LinearOperator) -> float:
    """With the plan's own marginals, since the peers meet the weights only roughly."""

    def factors(points: Array) -> tuple[Array, Array]:
        squares, ones = np.sum(points**2, axis=1), np.ones(len(points))
        return np.c_[squares, ones, -2 * points], np.c_[ones, squares, points]

    (a, b), (c, d) = factors(x), factors(y)
    p, q = plan @ np.ones(len(y)), plan.T @ np.ones(len(x))
    own = np.vdot(a.T * p @ a, b.T * p @ b) + np.vdot(c.T * q @ c, d.T * q @ d)
    return float(own - 2 * np.vdot(a.T @ (plan @ c), b.T @ (plan @ d)))


def of_factors(*factors: Any) -> LinearOperator:
    q, r, g = (np.asarray(factor, dtype=float) for factor in factors)
    return aslinearoperator(q / g) @ aslinearoperator(r.T)


def run_pot(x: Array, y: Array, iterations: int) -> Run:
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        factors = ot.lowrank_gromov_wasserstein_samples(x, y, rank=RANK, numItermax=iterations)
    return time.process_time() - start, of_factors(*factors)


def run_ott(x: Array, y: Array, iterations: int) -> Run:
    """Compiling is left out of its time."""
    import jax
    from ott.geometry.pointcloud import PointCloud
    from ott.problems.quadratic.quadratic_problem import QuadraticProblem
    from ott.solvers.quadratic.gromov_wasserstein_lr import LRGromovWasserstein

    # By default it first looks at its stopping rule after 10,000 iterations.
    solver = LRGromovWasserstein(
        RANK, inner_iterations=5, min_iterations=min(50, iterations), max_iterations=iterations
    )

    def solve(x: Any, y: Any) -> tuple[Any, Any, Any]:
        first, second = (PointCloud(points, scale_cost="mean") for points in (x, y))
        result = solver(QuadraticProblem(first, second))
        return result.q, result.r, result.g

    compiled = jax.jit(solve).lower(x, y).compile()
    start = time.process_time()
    factors = jax.block_until_ready(compiled(x, y))
    return time.process_time() - start, of_factors(*factors)


def within_limit(run: Callable[[int], Run]) -> Run:
    probe = 10
    seconds, _ = run(probe)
    return run(max(probe, int(probe * LIMIT / seconds)))


def rows() -> Rows:
    for size in (10_000, 50_000):
        pair = cell_samples(size, 0, structure="sqeuclidean")
        assert pair.g.points is not None and pair.h.points is not None
        x, y = np.array(pair.g.points), np.array(pair.h.points)
        start = time.process_time()
        plan = gromov.gromov_wasserstein(pair.g, pair.h, method="multiscale").plan
        ours = time.process_time() - start
        yield (
            f"{size:,}",
            "gromov",
            duration(ours),
            f"{exact_cost(x, y, aslinearoperator(plan)):,.0f}",
        )
        for name, run in (("POT", run_pot), ("OTT-JAX", run_ott)):
            seconds, theirs = within_limit(partial(run, x, y))
            yield f"{size:,}", name, duration(seconds), f"{exact_cost(x, y, theirs):,.0f}"


if __name__ == "__main__":
    print_table(["points", "solver", "time", "cost"], rows())
