"""The multiscale method against the low-rank solvers of POT and OTT-JAX, by CPU time.

Those take linear time only for squared Euclidean distances, so that is the structure here. It also
lets every plan's cost be summed in full.
"""

import signal
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from unittest.mock import patch

import numpy as np
import ot
from scipy.sparse.linalg import LinearOperator, aslinearoperator

import gromov
from benchmarks._large_inputs import Array, cell_samples
from benchmarks._measure import Rows, duration, print_table

RANK = 10
LIMIT = 20
"""A peer that has not converged by these seconds is stopped, and judged by its latest plan."""


class Watch:
    """Keeps a solver's latest plan and its time, and stops the solver at the limit."""

    def __init__(self) -> None:
        self.start, self.seconds = time.process_time(), 0.0
        self.factors: tuple[Any, ...] = ()
        self.is_stopped = False

    def note(self, *factors: Any) -> tuple[Any, ...]:
        self.seconds = time.process_time() - self.start
        if self.seconds > LIMIT:
            self.stop()
        self.factors = factors
        return factors

    def stop(self, *_: Any) -> None:
        self.seconds, self.is_stopped = LIMIT, True
        raise TimeoutError

    def plan(self) -> LinearOperator:
        q, r, g = (np.asarray(factor, dtype=float) for factor in self.factors)
        return aslinearoperator(q / g) @ aslinearoperator(r.T)


def exact_cost(x: Array, y: Array, plan: LinearOperator) -> float:
    """With the plan's own marginals, since the peers meet the weights only roughly."""

    def factors(points: Array) -> tuple[Array, Array]:
        squares, ones = np.sum(points**2, axis=1), np.ones(len(points))
        return np.c_[squares, ones, -2 * points], np.c_[ones, squares, points]

    (a, b), (c, d) = factors(x), factors(y)
    p, q = plan @ np.ones(len(y)), plan.T @ np.ones(len(x))
    own = np.vdot(a.T * p @ a, b.T * p @ b) + np.vdot(c.T * q @ c, d.T * q @ d)
    return float(own - 2 * np.vdot(a.T @ (plan @ c), b.T @ (plan @ d)))


def run_pot(x: Array, y: Array) -> Watch:
    """It has no callback, but each iteration ends with this projection."""
    project, watch = ot.lowrank._LR_Dysktra, Watch()

    def watched(*arguments: Any, **options: Any) -> tuple[Any, ...]:
        return watch.note(*project(*arguments, **options))

    signal.signal(signal.SIGPROF, watch.stop)
    signal.setitimer(signal.ITIMER_PROF, LIMIT)
    with (
        patch("ot.gromov._lowrank._LR_Dysktra", watched),
        warnings.catch_warnings(action="ignore"),
        suppress(TimeoutError),
    ):
        ot.lowrank_gromov_wasserstein_samples(x, y, rank=RANK, numItermax_dykstra=100)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return watch


def run_ott(x: Array, y: Array) -> Watch:
    """Compiling is left out of its time."""
    import jax
    from ott.geometry.pointcloud import PointCloud
    from ott.problems.quadratic.quadratic_problem import QuadraticProblem
    from ott.solvers.quadratic.gromov_wasserstein_lr import LRGromovWasserstein

    def note(status: Any) -> None:
        watch.note(*(np.array(getattr(status[-1], name)) for name in "qrg"))

    solver = LRGromovWasserstein(RANK, progress_fn=note)

    def solve(x: Any, y: Any) -> Any:
        first, second = (PointCloud(points, scale_cost="mean") for points in (x, y))
        return solver(QuadraticProblem(first, second)).g

    compiled = jax.jit(solve).lower(x, y).compile()
    watch = Watch()
    try:
        jax.block_until_ready(compiled(x, y))
    except Exception:  # JAX wraps what a callback raises.
        if not watch.is_stopped:
            raise
    return watch


def rows(sizes: Sequence[int]) -> Rows:
    for size in sizes:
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
            watch = run(x, y)
            taken = duration(watch.seconds) + (", stopped" if watch.is_stopped else "")
            cost = f"{exact_cost(x, y, watch.plan()):,.0f}" if watch.factors else "no plan yet"
            yield f"{size:,}", name, taken, cost


if __name__ == "__main__":
    chosen = [int(size) for size in sys.argv[1:]] or [10_000, 50_000]
    print_table(["points", "solver", "time", "cost"], rows(chosen))
