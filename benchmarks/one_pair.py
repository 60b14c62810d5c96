"""One large problem against POT and SciPy, on one thread."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import ot
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import gromov
from benchmarks._measure import (
    MAX_PIVOTS,
    Rows,
    gaussian_pair,
    pot_arguments,
    print_table,
    speed_columns,
    timed_in_turns,
)
from benchmarks.all_pairs import pot_costs
from gromov import Graph
from gromov._base.convert import FloatArray

# Points, and the pairs of clouds that are averaged: the steps of one descent vary threefold.
SIZES = ((100, 40), (500, 6), (1000, 2), (2000, 1))


def our_costs(pairs: Sequence[Sequence[Graph]], effort: str = "fast") -> list[float]:
    return [gromov.gromov_wasserstein(g, h, effort=effort, n_jobs=1).cost for g, h in pairs]


def clouds(metric: str, sizes: Sequence[tuple[int, int]] = SIZES) -> Rows:
    for size, count in sizes:
        pairs = [gaussian_pair(size, seed, metric) for seed in range(count)]
        (pot_time, pot), (our_time, ours) = timed_in_turns(
            partial(pot_costs, pot_arguments(pairs)), partial(our_costs, pairs)
        )
        ratio = np.mean(ours) / pot.mean()
        yield [f"{size}", f"{count}", *speed_columns(pot_time, our_time, count), f"{ratio:.3f}"]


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
            partial(gromov.transport, cost, a, b), *peers.values()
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
    against_pot = ["pairs", "POT", "gromov", "speed-up", "mean cost / POT's"]
    print_table(["points, Euclidean", *against_pot], clouds("euclidean"))
    print_table(["points, squared Euclidean", *against_pot], clouds("sqeuclidean"))
    print_table(
        ["points", "weights", "peer", "its time", "gromov", "speed-up", "cost / peer's"],
        transport(),
    )


if __name__ == "__main__":
    main()
