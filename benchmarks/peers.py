"""GW against CAJAL, on one core of a Linux machine."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from benchmarks import all_pairs, one_pair
from benchmarks._measure import (
    MAX_PIVOTS,
    POT_DESCENT,
    Rows,
    gaussian_pair,
    neurons,
    print_table,
    speed_columns,
    timed_in_turns,
)
from gromov import Graph


def cajal_costs(graphs: Sequence[Graph]) -> list[float]:
    """The work of its pool's processes, without the pool."""
    from cajal.gw_cython import GW_cell, gw_cython_core

    cells = [GW_cell(np.array(graph.structure), np.array(graph.weights)) for graph in graphs]
    parts = [(c.dmat, c.distribution, c.dmat_dot_dist, c.cell_constant) for c in cells]
    limits = {"max_iters_descent": POT_DESCENT["max_iter"], "max_iters_ot": MAX_PIVOTS}
    return [(2 * gw_cython_core(*a, *b, **limits)[1]) ** 2 for a, b in combinations(parts, 2)]


def compare(name: str, theirs: Callable[[], Any], ours: Callable[[str], Any]) -> Rows:
    efforts = ("fast", "balanced")
    (their_time, their_costs), *runs = timed_in_turns(theirs, *(partial(ours, e) for e in efforts))
    for effort, (seconds, costs) in zip(efforts, runs, strict=True):
        speeds = speed_columns(their_time, seconds, len(costs))
        yield [name, effort, *speeds, f"{np.mean(costs) / np.mean(their_costs):.3f}"]


def against_cajal() -> Rows:
    graphs = [Graph(neuron.structure) for neuron in neurons(30)]
    yield from compare(
        "neurons", partial(cajal_costs, graphs), partial(all_pairs.our_costs, graphs)
    )
    pairs = [gaussian_pair(1000, seed) for seed in range(4)]
    ours = partial(one_pair.our_costs, pairs)
    yield from compare("1,000 Gaussian points", lambda: [*map(cajal_costs, pairs)], ours)


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    header = ["GW", "effort", "CAJAL, a pair", "gromov", "speed-up", "mean cost / CAJAL's"]
    print_table(header, against_cajal())


if __name__ == "__main__":
    main()
