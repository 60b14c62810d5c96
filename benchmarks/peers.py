"""All-pairs GW against CAJAL, on one core of a Linux machine."""

import os
from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from benchmarks._measure import (
    MAX_PIVOTS,
    POT_DESCENT,
    Rows,
    neurons,
    print_table,
    speed_columns,
    timed,
)
from benchmarks.all_pairs import our_costs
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


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    ours = ["gromov", "speed-up"]
    print_table(["effort", "CAJAL, a pair", *ours, "mean cost / CAJAL's"], against_cajal())


if __name__ == "__main__":
    main()
