"""The README's table: the default effort beside "fast", against the strongest baseline.

`python -m benchmarks.headline` takes about three minutes, and writes the table into README.md. It
needs CAJAL, which `make benchmark` installs.
"""

import argparse
import multiprocessing
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import gromov
from benchmarks import all_pairs, barycenter, one_pair, peers, sliced
from benchmarks._measure import (
    ROOT,
    Rows,
    gaussian_pair,
    neurons,
    pot_arguments,
    print_table,
    speed_columns,
    timed_in_turns,
    tu_graphs,
)
from gromov import Graph

START, END = "<!-- benchmarks.headline -->", "<!-- /benchmarks.headline -->"
HEADER = [
    "work",
    "input",
    "baseline",
    "default: speed-up",
    "cost ratio",
    '`"fast"`: speed-up',
    "cost ratio",
]
EFFORTS = ("balanced", "fast")

Work = Callable[[], Any]
# A time, and the mean cost of what was found in it.
Run = tuple[float, float]


@dataclass(frozen=True)
class Sizes:
    graphs: int = 60
    neurons: int = 30
    cloud: int = 1000
    averaged: int = 50
    sliced: int = 10**6
    seconds: float = 15  # In which the rounds of one comparison start.


TINY = Sizes(graphs=4, neurons=3, cloud=20, averaged=3, sliced=100, seconds=0.01)


def measure(works: Sequence[Work], sizes: Sizes, cost: Callable[[Any], Any] = np.mean) -> list[Run]:
    runs = timed_in_turns(*works, seconds=sizes.seconds)
    return [(seconds, float(cost(result))) for seconds, result in runs]


def ratios(baseline: Run, ours: Sequence[Run]) -> list[str]:
    return [
        cell
        for seconds, cost in ours
        for cell in (speed_columns(baseline[0], seconds)[-1], f"{cost / baseline[1]:.2f}")
    ]


def against_fastest(
    baselines: Mapping[str, Work], ours: Callable[[str], Any], sizes: Sizes
) -> list[str]:
    runs = measure([*baselines.values(), *(partial(ours, effort) for effort in EFFORTS)], sizes)
    run, name = min(zip(runs, baselines, strict=False))
    return [name, *ratios(run, runs[len(baselines) :])]


def matrices(sizes: Sizes) -> Rows:
    for name, kind in (("MUTAG", "molecules"), ("NCI1", "molecules"), ("PROTEINS", "graphs")):
        graphs = tu_graphs(name, sizes.graphs)
        pot = partial(all_pairs.pot_costs, pot_arguments(combinations(graphs, 2)))
        cells = against_fastest({"POT": pot}, partial(all_pairs.our_costs, graphs), sizes)
        yield ["FGW matrix", f"{len(graphs)} {name} {kind}", *cells]
    graphs = [Graph(neuron.structure) for neuron in neurons(sizes.neurons)]
    baselines: dict[str, Work] = {
        "POT": partial(all_pairs.pot_costs, pot_arguments(combinations(graphs, 2))),
        "CAJAL": partial(peers.cajal_costs, graphs),
    }
    cells = against_fastest(baselines, partial(all_pairs.our_costs, graphs), sizes)
    yield ["GW matrix", f"{len(graphs)} neurons of 100 points", *cells]


def large_pairs(sizes: Sizes) -> Rows:
    pairs = [gaussian_pair(sizes.cloud, seed) for seed in range(2)]
    baselines: dict[str, Work] = {
        "POT": partial(all_pairs.pot_costs, pot_arguments(pairs)),
        "CAJAL": lambda: [peers.cajal_costs(pair) for pair in pairs],
    }
    cells = against_fastest(baselines, partial(one_pair.our_costs, pairs), sizes)
    yield ["GW, one pair", f"independent Gaussian clouds of {sizes.cloud:,} points", *cells]


def barycenters(sizes: Sizes) -> Rows:
    """POT's warm start trades cost for time, so it has a row of its own."""
    graphs = barycenter.molecules(sizes.averaged)

    def for_each_seed(method: str) -> Work:
        solves = [barycenter.METHODS[method](graphs, 18, 0.5, seed) for seed in range(3)]
        return lambda: [solve() for solve in solves]

    def mean_cost(solutions: Sequence[barycenter.Solution]) -> Any:
        return np.mean([barycenter.objective(graphs, 0.5, solution) for solution in solutions])

    baselines = [name for name in barycenter.METHODS if name.startswith("POT")]
    methods = [*baselines, *(f"gromov, {effort}" for effort in EFFORTS)]
    runs = measure([for_each_seed(method) for method in methods], sizes, mean_cost)
    for name, run in zip(baselines, runs, strict=False):
        cells = ratios(run, runs[len(baselines) :])
        yield ["FGW barycenter", f"{len(graphs)} MUTAG molecules", name, *cells]


def sliced_row(sizes: Sizes) -> list[str]:
    """POT takes many times as long as this loop. There is no effort to choose."""
    x, y = np.random.default_rng(0).normal(size=(2, sizes.sliced, 3)) * [[[1, 1, 1]], [[1, 2, 3]]]
    directions = sliced.unit_directions(10, 3)
    works: list[Work] = [
        partial(sliced.numpy_cost, x, y, directions),
        lambda: gromov.sliced_wasserstein(x, y, projections=directions, n_jobs=1).cost,
    ]
    with threadpool_limits(1):
        baseline, ours = measure(works, sizes)
    cells = ["a NumPy loop", *ratios(baseline, [ours]), "", ""]
    return ["sliced Wasserstein", f"Gaussian clouds of {sizes.sliced:,} points", *cells]


def rows(sizes: Sizes) -> Rows:
    for section in (matrices, large_pairs, barycenters):
        yield from section(sizes)
    os.environ.update(sliced.fastest_numpy_environment())  # Only a new process heeds it.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        yield process.submit(sliced_row, sizes).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", type=Path, help="the page to write into; by default README.md")
    parser.add_argument("--tiny", action="store_true", help="a trial, written only to --page")
    arguments = parser.parse_args()
    page = arguments.page or ROOT / "README.md"
    if not all(marker in page.read_text("utf-8") for marker in (START, END)):
        parser.error(f"{page} needs the lines {START} and {END}")
    table = print_table(HEADER, rows(TINY if arguments.tiny else Sizes()))
    if arguments.page or not arguments.tiny:
        text = page.read_text("utf-8")
        before, after = text[: text.index(START)], text[text.index(END) :]
        page.write_text(f"{before}{START}\n\n{table}\n\n{after}", "utf-8")


if __name__ == "__main__":
    main()
