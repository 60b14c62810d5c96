"""Against CAJAL (all-pairs GW) and OTT-JAX (entropic GW), on one core of a Linux machine."""

import os
from collections.abc import Sequence
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

import gromov
from benchmarks._measure import (
    MAX_PIVOTS,
    POT_DESCENT,
    Rows,
    gaussian_pair,
    neurons,
    print_table,
    speed_columns,
    timed,
)
from benchmarks.all_pairs import our_costs
from benchmarks.variants import (
    ENTROPIC_STEPS,
    MARGINAL_TOLERANCE,
    PLAN_TOLERANCE,
    REGULARIZATION,
    VARIANTS,
)
from gromov import Graph


def cajal_costs(graphs: Sequence[Graph]) -> list[float]:
    """The work of its pool's processes, without the pool."""
    from cajal.gw_cython import GW_cell, gw_cython_core

    cells = [GW_cell(np.array(graph.structure), np.array(graph.weights)) for graph in graphs]
    parts = [(c.dmat, c.distribution, c.dmat_dot_dist, c.cell_constant) for c in cells]
    limits = {"max_iters_descent": POT_DESCENT["max_iter"], "max_iters_ot": MAX_PIVOTS}
    return [(2 * gw_cython_core(*a, *b, **limits)[1]) ** 2 for a, b in combinations(parts, 2)]


def against_cajal() -> Rows:
    graphs = [Graph(neuron.structure) for neuron in neurons(30)]
    their_time, theirs = timed(partial(cajal_costs, graphs))
    for effort in ("fast", "balanced"):
        seconds, ours = timed(partial(our_costs, graphs, effort))
        speeds = speed_columns(their_time, seconds, len(ours))
        yield [effort, *speeds, f"{ours.mean() / np.mean(theirs):.3f}"]


def against_ott(sizes: Sequence[int] = (30, 100, 500)) -> Rows:
    import jax
    from ott.geometry.geometry import Geometry
    from ott.problems.quadratic.quadratic_problem import QuadraticProblem
    from ott.solvers.linear.sinkhorn import Sinkhorn
    from ott.solvers.quadratic.gromov_wasserstein import GromovWasserstein

    # Its linear step has half the gradient, so half the epsilon is the same problem.
    solver_with = partial(GromovWasserstein, epsilon=REGULARIZATION / 2)
    # Its outer loop can watch only the cost, which settles no later than the plan.
    strict = solver_with(
        Sinkhorn(threshold=MARGINAL_TOLERANCE, max_iterations=1000),
        threshold=PLAN_TOLERANCE,
        max_iterations=ENTROPIC_STEPS,
    )
    rules = {"gromov's": (strict, np.float64), "its own": (solver_with(Sinkhorn()), np.float32)}

    @partial(jax.jit, static_argnums=0)
    def solve(rule: str, c: Any, d: Any) -> Any:
        return rules[rule][0](QuadraticProblem(Geometry(c), Geometry(d))).matrix

    def ott_plan(rule: str, g: Graph, h: Graph) -> Any:
        structures = (graph.structure.astype(rules[rule][1]) for graph in (g, h))
        return np.asarray(solve(rule, *structures), dtype=float)

    for rule, size in product(rules, sizes):
        jax.config.update("jax_enable_x64", rules[rule][1] is np.float64)
        g, h = gaussian_pair(size)
        ott_plan(rule, g, h)  # Compiling is left out of its time.
        their_time, plan = timed(partial(ott_plan, rule, g, h))
        seconds, ours = timed(
            partial(
                gromov.gromov_wasserstein,
                g,
                h,
                effort="fast",
                n_jobs=1,
                **VARIANTS["entropic"].options,
            )
        )
        theirs = VARIANTS["entropic"].cost([g.structure, h.structure, g.weights, h.weights], plan)
        errors = [
            np.abs(matrix.sum(axis=0) - h.weights).sum()
            + np.abs(matrix.sum(axis=1) - g.weights).sum()
            for matrix in (plan, ours.plan)
        ]
        speeds = speed_columns(their_time, seconds)
        yield [rule, f"{size}", *speeds, f"{ours.cost / theirs:.3f}", *(f"{e:.0e}" for e in errors)]


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    ours = ["gromov", "speed-up"]
    print_table(["effort", "CAJAL, a pair", *ours, "mean cost / CAJAL's"], against_cajal())
    errors = ["its marginals' error", "gromov's"]
    print_table(
        ["OTT-JAX's rule", "points", "OTT-JAX", *ours, "cost / OTT-JAX's", *errors], against_ott()
    )


if __name__ == "__main__":
    main()
