"""One pair against POT and SciPy on one thread, and on two threads against one."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import ot
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import gromov
from benchmarks._measure import (
    MAX_PIVOTS,
    Rows,
    duration,
    gaussian_pair,
    pot_arguments,
    print_table,
    speed_columns,
    timed_in_turns,
)
from benchmarks.all_pairs import against, columns, pot_costs
from gromov import Graph
from gromov._base.convert import FloatArray

# Points, and the pairs of clouds that are averaged: the steps of one descent vary threefold.
SIZES = {30: 100, 100: 40, 300: 12, 1000: 4, 2000: 1}
HEADER = columns("clouds", "POT")


def our_costs(pairs: Sequence[Sequence[Graph]], effort: str, n_jobs: int = 1) -> list[float]:
    return [gromov.gromov_wasserstein(g, h, effort=effort, n_jobs=n_jobs).cost for g, h in pairs]


def clouds() -> Rows:
    for size, count in SIZES.items():
        pairs = [gaussian_pair(size, seed) for seed in range(count)]
        theirs, ours = partial(pot_costs, pot_arguments(pairs)), partial(our_costs, pairs)
        yield from (cells for cells, *_ in against(f"{size:,} points", theirs, ours))


def threads() -> Rows:
    pairs = [gaussian_pair(1500, seed) for seed in range(3)]
    solve = partial(our_costs, pairs, "balanced")
    with ThreadPoolExecutor(2) as pool:
        (one_time, one), (two_time, two), (both_time, _) = timed_in_turns(
            partial(solve, 1), partial(solve, 2), lambda: list(pool.map(solve, (1, 1))), seconds=20
        )
    times = [duration(seconds / len(pairs)) for seconds in (one_time, two_time)]
    gains = [f"{one_time / seconds:.2f}×" for seconds in (two_time, both_time / 2)]
    yield [*times, *gains, "yes" if one == two else "no"]


def scipy_cost(cost: FloatArray) -> float:
    return float(cost[linear_sum_assignment(cost)].mean())


def transport() -> Rows:
    rng = np.random.default_rng(0)
    for size, is_weighted in ((1000, False), (4000, False), (1000, True), (4000, True)):
        cost = cdist(*rng.normal(size=(2, size, 3)), "sqeuclidean")
        a, b = rng.dirichlet(np.full(size, 4), 2) if is_weighted else np.full((2, size), 1 / size)
        peers = {"POT": partial(ot.emd2, a, b, cost, numItermax=MAX_PIVOTS)}
        if not is_weighted:
            peers["SciPy"] = partial(scipy_cost, cost)
        (our_time, ours), *runs = timed_in_turns(
            partial(gromov.transport, cost, a, b), *peers.values(), seconds=3
        )
        for peer, (seconds, value) in zip(peers, runs, strict=True):
            yield [
                f"{size}",
                "random" if is_weighted else "equal",
                peer,
                *speed_columns(seconds, our_time),
                f"{ours.cost / value:.10f}",
            ]


def main() -> None:
    print_table(HEADER, clouds())
    gains = ["speed-up", "that of two separate solves"]
    print_table(["1,500 points, one thread", "two threads", *gains, "same bits"], threads())
    print_table(
        ["points", "weights", "peer", "its time", "gromov", "speed-up", "cost / peer's"],
        transport(),
    )


if __name__ == "__main__":
    main()
