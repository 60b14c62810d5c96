"""The multiscale method: how good its plans are, and how its time and memory grow.

Run `python -m benchmarks.multiscale`. Name tables as arguments to run only those. Times are CPU
times of all threads, except in `wall_time`.
"""

import multiprocessing
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np

import gromov
from benchmarks import _large_inputs as inputs
from benchmarks._large_inputs import Pair, Plan
from benchmarks._measure import Rows, duration, peak_mebibytes, print_table

SEEDS = range(20)
INPUTS: dict[str, Callable[[int, int], Pair]] = {
    "neuron, straight distances": inputs.neuron_samples,
    "neuron, along its branches": partial(inputs.neuron_samples, geodesic=True),
    "limbed mesh": inputs.limbed_meshes,
    "unrelated clouds": inputs.unrelated_clouds,
    "cells": inputs.cell_samples,
    "tissue": inputs.tissue_samples,
    "cloud, noisy copy": inputs.noisy_cloud,
    "mesh, noisy copy": inputs.noisy_mesh,
}


def solve(pair: Pair, method: str = "multiscale", **options: Any) -> tuple[float, gromov.Result]:
    start = time.process_time()
    result = gromov.fused_gromov_wasserstein(pair.g, pair.h, method=method, **options)
    return time.process_time() - start, result


def error_of(pair: Pair, result: gromov.Result) -> float:
    assert pair.error is not None
    return pair.error(result.plan)


def exact_cost(pair: Pair, plan: Plan) -> float:
    a, b = pair.g.structure, pair.h.structure
    rows, columns = plan.sum(axis=1), plan.sum(axis=0)
    own = rows @ a**2 @ rows + columns @ b**2 @ columns
    return float(own - 2 * np.vdot(a @ plan, plan @ b))


def cells() -> None:
    def rows() -> Rows:
        for neighbours in (20, 50, 80, 110):
            pair = inputs.snare_seq(neighbours)
            runs = [solve(pair, seed=seed) for seed in SEEDS]
            errors = [error_of(pair, result) for _, result in runs]
            figures = np.median(errors), max(errors), error_of(pair, solve(pair, "dense")[1])
            seconds = np.median([seconds for seconds, _ in runs])
            yield str(neighbours), *(f"{figure:.3f}" for figure in figures), duration(seconds)

    print_table(["neighbours", "median FOSCTTM", "worst", "dense solver's", "time"], rows())


def against_dense() -> None:
    def measure(name: str, seed: int) -> tuple[float, float, float]:
        pair = INPUTS[name](2000, seed)
        (ours, result), (dense, reference) = solve(pair, seed=seed), solve(pair, "dense")
        return exact_cost(pair, result.plan) / reference.cost, ours, dense

    def rows() -> Rows:
        for name in list(INPUTS)[:4]:
            ratios, *times = np.transpose([measure(name, seed) for seed in SEEDS])
            yield (
                name,
                f"{np.sum(ratios <= 1.02)} of {len(SEEDS)}",
                *(f"{ratio:.3f}" for ratio in np.quantile(ratios, [0, 0.5, 1])),
                *(duration(np.median(own)) for own in times),
            )

    header = ["input", "within 2%", "least ratio", "median", "worst", "time", "dense solver's"]
    print_table(header, rows())


def overlap(seeds: Sequence[int] = range(3)) -> None:
    variants: dict[str, dict[str, float]] = {
        "neither": {},
        "`mass=2/3`": {"mass": 2 / 3},
        "`marginal_penalty=0.1`": {"marginal_penalty": 0.1},
    }

    def rows() -> Rows:
        for name, options in variants.items():
            for method, size in (("dense", 1000), ("multiscale", 1000), ("multiscale", 20_000)):
                pairs = [inputs.tissue_samples(size, seed, overlap=2 / 3) for seed in seeds]
                times, results = zip(*(solve(p, method, **options) for p in pairs), strict=True)
                errors = list(map(error_of, pairs, results))
                mass = np.mean([result.plan.sum() for result in results])
                figures = f"{mass:.2f}", f"{np.mean(errors):.1%}", f"{max(errors):.1%}"
                yield name, method, f"{size:,}", *figures, duration(np.median(times))

    print_table(["option", "method", "spots", "mass", "mean error", "worst", "time"], rows())


def measure_alone(name: str, size: int) -> tuple[float, float, float, list[str]]:
    """CPU time, wall time, the peak memory of the process with its input, and the result."""
    pair = INPUTS[name](size, 0)
    start = time.perf_counter()
    seconds, result = solve(pair)
    wall = time.perf_counter() - start
    peak = peak_mebibytes()
    cost = f"{result.cost:.3g} ± {(result.standard_error or 0) / result.cost:.0%}"
    return seconds, wall, peak, [cost, f"{error_of(pair, result):.2%}" if pair.error else ""]


def in_new_process(name: str, size: int) -> tuple[float, float, float, list[str]]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure_alone, name, size).result()


def growth() -> None:
    runs = [("cells", 100_000), ("cells", 1_000_000)]
    runs += [(name, 100_000) for name in list(INPUTS)[5:]]

    def rows() -> Rows:
        for name, size in runs:
            seconds, _, peak, result = in_new_process(name, size)
            yield name, f"{size:,}", duration(seconds), f"{peak:,.0f} MiB", *result

    print_table(["input", "nodes", "time", "peak memory", "cost", "error"], rows())


def wall_time() -> None:
    rows = ([name, duration(in_new_process(name, 100_000)[1])] for name in ("cells", "tissue"))
    print_table(["100,000 nodes", "wall time on two cores"], rows)


def copies() -> None:
    def rows() -> Rows:
        for name in ("cloud, noisy copy", "mesh, noisy copy"):
            pairs = [INPUTS[name](3000, seed) for seed in SEEDS]
            for effort in ("fast", "balanced"):
                errors = np.array([error_of(p, solve(p, effort=effort)[1]) for p in pairs])
                right = f"{np.sum(errors <= 0.02)} of {len(SEEDS)}"
                yield name, effort, right, f"{errors.max():.2%}"

    print_table(["input", "effort", "error within 2%", "worst"], rows())


def estimates() -> None:
    def measure(name: str, seed: int) -> tuple[float, float]:
        pair = INPUTS[name](6500, seed)
        result = solve(pair, effort="fast")[1]
        assert result.standard_error is not None
        miss = abs(result.cost - exact_cost(pair, result.plan))
        return result.standard_error / result.cost, miss / result.standard_error

    def rows() -> Rows:
        for name in ("cloud, noisy copy", "cells"):
            relative, misses = np.transpose([measure(name, seed) for seed in SEEDS])
            within = f"{np.sum(misses <= 2)} of {len(SEEDS)}"
            yield name, f"{np.median(relative):.1%}", within, f"{max(misses):.1f}"

    header = ["input", "median standard error", "within 2 of them", "worst, in standard errors"]
    print_table(header, rows())


def main(names: Sequence[str] = ()) -> None:
    tables: list[Callable[[], None]] = [cells, against_dense, overlap, growth, wall_time]
    by_name = {table.__name__: table for table in (*tables, copies, estimates)}
    for name in names or by_name:
        by_name[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
