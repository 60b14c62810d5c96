"""Against CAJAL (all-pairs GW) and OTT-JAX (entropic GW), on one core of a Linux machine."""

import os
from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

import gromov
from benchmarks._measure import Rows, gaussian_pair, neurons, print_table, speed_columns, timed
from benchmarks.all_pairs import our_costs
from benchmarks.variants import REGULARIZATION, VARIANTS
from gromov import Graph


def cajal_costs(graphs: Sequence[Graph]) -> list[float]:
    """The work of its pool's processes, without the pool."""
    from cajal.gw_cython import GW_cell, gw_cython_core

    cells = [GW_cell(np.array(graph.structure), np.array(graph.weights)) for graph in graphs]
    parts = [(c.dmat, c.distribution, c.dmat_dot_dist, c.cell_constant) for c in cells]
    return [(2 * gw_cython_core(*a, *b)[1]) ** 2 for a, b in combinations(parts, 2)]


def against_cajal() -> Rows:
    graphs = [Graph(neuron.structure) for neuron in neurons(30)]
    their_time, theirs = timed(partial(cajal_costs, graphs))
    for effort in ("fast", "balanced"):
        seconds, ours = timed(partial(our_costs, graphs, effort))
        speeds = speed_columns(their_time, seconds, len(ours))
        yield [effort, *speeds, f"{ours.mean() / np.mean(theirs):.3f}"]


def against_ott() -> Rows:
    import jax
    from ott.geometry.geometry import Geometry
    from ott.problems.quadratic.quadratic_problem import QuadraticProblem
    from ott.solvers.linear.sinkhorn import Sinkhorn
    from ott.solvers.quadratic.gromov_wasserstein import GromovWasserstein

    @jax.jit
    def solve(c: Any, d: Any) -> Any:
        # Its linear step has half the gradient, so half the epsilon is the same problem.
        solver = GromovWasserstein(Sinkhorn(), epsilon=REGULARIZATION / 2)
        return solver(QuadraticProblem(Geometry(c), Geometry(d))).matrix

    def ott_plan(g: Graph, h: Graph) -> Any:
        return np.asarray(solve(g.structure, h.structure), dtype=float)

    for size in (30, 100, 500):
        g, h = gaussian_pair(size)
        ott_plan(g, h)  # Compiling is left out of its time.
        their_time, plan = timed(partial(ott_plan, g, h))
        seconds, ours = timed(
            partial(gromov.gromov_wasserstein, g, h, effort="fast", regularization=REGULARIZATION)
        )
        theirs = VARIANTS["entropic"].cost([g.structure, h.structure, g.weights, h.weights], plan)
        errors = [
            np.abs(matrix.sum(axis=0) - h.weights).sum()
            + np.abs(matrix.sum(axis=1) - g.weights).sum()
            for matrix in (plan, ours.plan)
        ]
        speeds = speed_columns(their_time, seconds)
        yield [f"{size}", *speeds, f"{ours.cost / theirs:.3f}", *(f"{e:.0e}" for e in errors)]


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    ours = ["gromov", "speed-up"]
    print_table(["effort", "CAJAL, a pair", *ours, "mean cost / CAJAL's"], against_cajal())
    errors = ["its marginals' error", "gromov's"]
    print_table(["points", "OTT-JAX", *ours, "cost / OTT-JAX's", *errors], against_ott())


if __name__ == "__main__":
    main()
