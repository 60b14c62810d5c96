"""Barycenters against POT's, and how well cycles and communities are recovered."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import ot
from sklearn.metrics import adjusted_mutual_info_score

import gromov
from benchmarks._measure import (
    BARE_EDGES,
    DATA,
    FORMULA,
    POT_BARYCENTER,
    Rows,
    duration,
    print_table,
    speed_columns,
    timed,
    under_our_rule,
)
from benchmarks.all_pairs import EFFORTS
from gromov import Graph
from gromov.datasets import community_graphs, noisy_cycles

# The structure, the features and the plans.
Solution = tuple[Any, Any, Sequence[Any]]
Solve = Callable[[], Solution]


def objective(graphs: Sequence[Graph], alpha: float, solution: Solution) -> float:
    """The mean FGW cost, by one formula for both libraries."""
    structure, features, plans = solution
    costs = []
    for graph, plan in zip(graphs, plans, strict=True):
        squares = (structure[:, None, :, None] - graph.structure[None, :, None, :]) ** 2
        costs.append(
            alpha * np.einsum("ijkl,ij,kl", squares, plan, plan)
            + (1 - alpha) * np.sum(ot.dist(features, graph.features) * plan)
        )
    return float(np.mean(costs))


def by_pot(graphs: Sequence[Graph], size: int, alpha: float, seed: int, **options: Any) -> Solve:
    call = under_our_rule(
        partial(
            ot.gromov.fgw_barycenters,
            size,
            [np.array(graph.features) for graph in graphs],
            [np.array(graph.structure) for graph in graphs],
            alpha=alpha,
            random_state=seed,
            **options,
        )
    )

    def solve() -> Solution:
        features, structure, log = call()
        return structure, features, log["T"]

    return solve


def by_gromov(graphs: Sequence[Graph], size: int, alpha: float, seed: int, effort: str) -> Solve:
    rule = {"tolerance": POT_BARYCENTER["tol"], "max_rounds": POT_BARYCENTER["max_iter"]}

    def solve() -> Solution:
        found = gromov.barycenter(
            graphs, size, alpha=alpha, seed=seed, effort=effort, n_jobs=1, **rule
        )
        return found.graph.structure, found.graph.features, [plan.toarray() for plan in found.plans]

    return solve


# Each prepares, outside the timing, the call that is timed.
METHODS: dict[str, Callable[..., Solve]] = {
    "POT": by_pot,
    "POT, `warmstartT=True`": partial(by_pot, warmstartT=True),
    **{f"gromov, {effort}": partial(by_gromov, effort=effort) for effort in EFFORTS},
}


def compare(inputs: Sequence[Sequence[Graph]], size: int, alpha: float) -> Rows:
    """Each method on each input, whose place is the seed."""
    peer = None
    for name, method in METHODS.items():
        runs = []
        for seed, graphs in enumerate(inputs):
            seconds, (structure, features, plans) = timed(method(graphs, size, alpha, seed))
            hollow = structure - np.diag(np.diag(structure))
            costs = (objective(graphs, alpha, (C, features, plans)) for C in (structure, hollow))
            runs.append((seconds, *costs))
        peer = np.array(runs) if peer is None else peer
        seconds, *means = np.mean(runs, axis=0)
        wins = np.sum(np.array(runs)[:, 1] <= peer[:, 1])
        speeds = speed_columns(peer[:, 0].mean(), seconds)[1:]
        yield [name, *speeds, *(f"{cost:.4f}" for cost in means), f"{wins}"]


def molecules(count: int) -> list[Graph]:
    """The first of MUTAG, with one-hot features: POT has no categorical labels."""
    graphs = list(gromov.read(DATA / "tu" / "MUTAG.zip", **BARE_EDGES))[:count]
    labels: list[Any] = [graph.labels for graph in graphs]
    atoms = np.unique(np.concatenate(labels))
    return [
        Graph(graph.structure, features=own.reshape(-1, 1) == atoms)
        for graph, own in zip(graphs, labels, strict=True)
    ]


def clean_cycles(seeds: int = 100) -> Rows:
    for effort in EFFORTS[:2]:
        results = (
            gromov.barycenter(noisy_cycles(seed=seed), 15, alpha=0.95, seed=seed, effort=effort)
            for seed in range(seeds)
        )
        networks = (gromov.recover_edges(result.graph).to_networkx() for result in results)
        clean = sum(nx.is_isomorphic(network, nx.cycle_graph(15)) for network in networks)
        yield [effort, f"{clean} of {seeds} seeds"]


def clustering(seeds: int = 10) -> Rows:
    for model in (
        gromov.GraphKMeans(4, size=30, **FORMULA, n_jobs=1),
        gromov.GraphKMedoids(4, **FORMULA, n_jobs=1),
    ):
        runs = []
        for seed in range(seeds):
            graphs, kinds = community_graphs(seed=seed)
            start = time.perf_counter()
            labels = model.set_params(seed=seed).fit_predict(graphs)
            runs.append((time.perf_counter() - start, adjusted_mutual_info_score(kinds, labels)))
        seconds, scores = np.transpose(runs)
        name = f"`{type(model).__name__}`"
        yield [name, f"{scores.mean():.3f}", f"{scores.min():.3f}", duration(seconds.mean())]


def main() -> None:
    header = ["time", "speed-up", "objective", "with a zero diagonal", "seeds at or below POT"]
    cycles = [noisy_cycles(seed=seed) for seed in range(10)]
    print_table(["noisy cycles", *header], compare(cycles, 15, 0.95))
    print_table(["MUTAG", *header], compare([molecules(50)] * 3, 18, 0.5))
    print_table(["effort", "clean cycles"], clean_cycles())
    print_table(["method", "mean adjusted mutual information", "least", "time"], clustering())


if __name__ == "__main__":
    main()
