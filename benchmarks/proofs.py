"""How long proofs take, and how near each effort and POT come to the proven minimum."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

import gromov
from benchmarks._measure import (
    DATA,
    Rows,
    duration,
    gaussian_pair,
    pot_arguments,
    print_table,
    sample_of,
)
from benchmarks._networks import qaplib
from benchmarks.all_pairs import EFFORTS, pot_costs
from gromov import Graph

Pair = Sequence[Graph]


def once(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def prove(pair: Pair, **keywords: Any) -> gromov.Result:
    return gromov.gromov_wasserstein(*pair, effort="prove", n_jobs=1, **keywords)


def clouds(size: int, variances: Sequence[float], count: int) -> list[Pair]:
    shape = count, 2, size, len(variances)
    points = np.random.default_rng(0).normal(size=shape) * np.sqrt(variances)
    return [[Graph.from_points(x, structure="sqeuclidean") for x in pair] for pair in points]


def neuron_pairs(count: int) -> list[Pair]:
    every = gromov.read(DATA / "medulla_neurons_swc.zip", structure="sqeuclidean", sample=100)
    graphs = sample_of(list(every), 2 * count)
    return list(zip(graphs[::2], graphs[1::2], strict=True))


def point_times() -> Rows:
    cases = {
        "100 points in 2-D": (clouds(100, [1, 1], 5), 1e-6),
        "500 points in 2-D": (clouds(500, [1, 1], 3), 1e-6),
        "neurons, 100 points in 3-D": (neuron_pairs(5), 1e-2),
        "100 points in 3-D, variances 1, 0.5, 0.1": (clouds(100, [1, 0.5, 0.1], 3), 1e-2),
        "100 points in 3-D, variances 1, 1, 1": (clouds(100, [1, 1, 1], 1), 1e-2),
    }
    for name, (pairs, tolerance) in cases.items():
        pot = sum(once(partial(pot_costs, [each]))[0] for each in pot_arguments(pairs))
        runs = [once(partial(prove, pair, tolerance=tolerance, time_limit=20)) for pair in pairs]
        seconds = sum(run[0] for run in runs)
        gap = max(run[1].gap for run in runs)
        times = duration(pot / len(pairs)), duration(seconds / len(pairs))
        yield [name, str(len(pairs)), *times, f"{seconds / pot:,.1f}", f"{gap:.1e}"]


def assignments() -> Rows:
    for name, (a, b, known) in qaplib().items():
        if len(a) > 15:
            continue
        pair = Graph(a), Graph(b.max() - b)
        seconds, result = once(partial(gromov.match, *pair, effort="prove", time_limit=20))
        order = [partner for _, partner in result.pairs]
        found = (a * b[np.ix_(order, order)]).sum()
        # The cost is a constant plus 2 / n² times QAPLIB's objective.
        bound = found - (result.cost - result.lower_bound) * len(a) ** 2 / 2
        proven = "yes" if result.optimal else "no"
        yield [name, str(known), f"{found:.0f}", f"{np.ceil(bound):.0f}", proven, duration(seconds)]


def efforts() -> Rows:
    cases: dict[str, list[Pair]] = {
        "30 points in 2-D, squared": clouds(30, [1, 1], 100),
        "100 points in 2-D, squared": clouds(100, [1, 1], 40),
        "12 points in 3-D, squared": clouds(12, [1, 1, 1], 100),
        "15 points in 2-D, Euclidean": [gaussian_pair(15, k, dimension=2) for k in range(100)],
    }
    for name, pairs in cases.items():
        proofs = [prove(pair) for pair in pairs]
        assert all(proof.optimal for proof in proofs)
        least = np.array([proof.cost for proof in proofs])
        results = {
            effort: [gromov.gromov_wasserstein(*pair, effort=effort, n_jobs=1) for pair in pairs]
            for effort in EFFORTS
        }
        costs = [pot_costs(pot_arguments(pairs))]
        costs += [np.array([result.cost for result in own]) for own in results.values()]
        excesses = [own / least - 1 for own in costs]
        cells = [f"{np.mean(e <= 1e-6):.0%} (+{max(e.mean(), 0):.2%})" for e in excesses]
        bounds = np.array([result.lower_bound for result in results["balanced"]])
        yield [name, str(len(pairs)), *cells, f"{np.mean(bounds / least):.0%}"]


def main() -> None:
    print_table(
        ["against the proven minimum", "pairs", "POT", *EFFORTS, "the default's bound"], efforts()
    )
    print_table(
        ["points to prove", "pairs", "POT's descent", "proof", "ratio", "largest gap"],
        point_times(),
    )
    print_table(["QAPLIB", "known optimum", "found", "bound", "proven", "time"], assignments())


if __name__ == "__main__":
    main()
