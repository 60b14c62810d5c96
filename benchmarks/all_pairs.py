"""Distance matrices against POT looping over the same pairs, on one thread."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np
import ot

import gromov
from benchmarks._measure import (
    FORMULA,
    MAX_PIVOTS,
    POT_DESCENT,
    Rows,
    neurons,
    pot_arguments,
    print_table,
    speed_columns,
    timed_in_turns,
    tu_graphs,
)
from gromov import Graph
from gromov._base.convert import FloatArray

SAMPLE = 60
EFFORTS = ("fast", "balanced", "thorough")


def pot_costs(arguments: Sequence[Sequence[FloatArray]]) -> FloatArray:
    has_features = len(arguments[0]) == 5
    solve = ot.gromov.fused_gromov_wasserstein2 if has_features else ot.gromov.gromov_wasserstein2
    options = POT_DESCENT | {"symmetric": True, "numItermaxEmd": MAX_PIVOTS}
    return np.array([solve(*matrices, **options) for matrices in arguments])


def our_costs(graphs: Sequence[Graph], effort: str, q: float = 2) -> FloatArray:
    cost = gromov.pairwise(graphs, **FORMULA, effort=effort, q=q, n_jobs=1).cost
    return cost[np.triu_indices(len(graphs), 1)]


def compare(name: str, graphs: Sequence[Graph], efforts: Sequence[str]) -> Rows:
    (pot_time, pot), *runs = timed_in_turns(
        partial(pot_costs, pot_arguments(combinations(graphs, 2))),
        *(partial(our_costs, graphs, effort) for effort in efforts),
    )
    positive = pot > 1e-9
    for effort, (our_time, ours) in zip(efforts, runs, strict=True):
        yield [
            name,
            effort,
            *speed_columns(pot_time, our_time, len(pot)),
            f"{ours.mean() / pot.mean():.3f}",
            f"{np.mean(ours[positive] / pot[positive]):.3f}",
            f"{np.mean(ours > pot * (1 + 1e-6) + 1e-9):.1%}",
        ]


def datasets() -> Rows:
    for name in ("MUTAG", "PTC_MR"):
        yield from compare(name, tu_graphs(name, SAMPLE), EFFORTS)
    for name in ("BZR", "ENZYMES", "PROTEINS", "NCI1"):
        yield from compare(name, tu_graphs(name, SAMPLE), EFFORTS[:2])
    unlabelled = [Graph(neuron.structure) for neuron in neurons(30)]
    yield from compare("neurons, 100 points, GW", unlabelled, EFFORTS[:2])


def orders() -> Rows:
    graphs = tu_graphs("MUTAG", SAMPLE)
    powers = (2, 1, 1.5)
    runs = timed_in_turns(*(partial(our_costs, graphs, "fast", q) for q in powers))
    for q, (seconds, _) in zip(powers[1:], runs[1:], strict=True):
        yield [f"{q}", f"{seconds / runs[0][0]:.1f}"]


def main() -> None:
    costs = ["mean cost / POT's", "mean of ratios", "pairs above POT"]
    print_table(["dataset", "effort", "POT, a pair", "gromov", "speed-up", *costs], datasets())
    print_table(["q", "MUTAG, time / time at q = 2"], orders())


if __name__ == "__main__":
    main()
