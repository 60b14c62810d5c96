"""Barycenters against POT's, and how well cycles and communities are recovered.

MUTAG is read from $GROMOV_DATA/tu/MUTAG.zip.
"""

import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import ot
from sklearn.metrics import adjusted_mutual_info_score
from threadpoolctl import threadpool_limits

import gromov
from gromov import Graph
from gromov.datasets import community_graphs, noisy_cycles

ROOT = Path(__file__).resolve().parents[1]

# The structure, the features and the plans.
Solution = tuple[Any, Any, Sequence[Any]]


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


def by_pot(graphs: Sequence[Graph], size: int, alpha: float, seed: int, **options: Any) -> Solution:
    features, structure, log = ot.gromov.fgw_barycenters(
        size,
        [np.array(graph.features) for graph in graphs],
        [np.array(graph.structure) for graph in graphs],
        alpha=alpha,
        random_state=seed,
        log=True,
        **options,
    )
    return structure, features, log["T"]


def by_gromov(graphs: Sequence[Graph], size: int, alpha: float, seed: int, effort: str) -> Solution:
    result = gromov.barycenter(graphs, size, alpha=alpha, seed=seed, effort=effort, n_jobs=1)
    return result.graph.structure, result.graph.features, [plan.toarray() for plan in result.plans]


METHODS: dict[str, Callable[..., Solution]] = {
    "POT": by_pot,
    "POT, `warmstartT=True`": partial(by_pot, warmstartT=True),
    **{
        f"gromov, {effort}": partial(by_gromov, effort=effort)
        for effort in ("fast", "balanced", "thorough")
    },
}


def compare(title: str, inputs: Sequence[Sequence[Graph]], size: int, alpha: float) -> None:
    """One run of each method on each input, whose place is the seed."""
    print(f"\n{title}: {size} nodes, α = {alpha}, means of {len(inputs)} seeds, one thread\n")
    print("| method | ms | speed-up | objective | with a zero diagonal | seeds at or below POT |")
    print("| --- | --- | --- | --- | --- | --- |")
    peer = None
    for name, method in METHODS.items():
        runs = []
        for seed, graphs in enumerate(inputs):
            start = time.perf_counter()
            structure, features, plans = method(graphs, size, alpha, seed)
            seconds = time.perf_counter() - start
            hollow = structure - np.diag(np.diag(structure))
            costs = (objective(graphs, alpha, (C, features, plans)) for C in (structure, hollow))
            runs.append((seconds, *costs))
        peer = np.array(runs) if peer is None else peer
        seconds, cost, hollow_cost = np.mean(runs, axis=0)
        wins = np.sum(np.array(runs)[:, 1] <= peer[:, 1])
        print(
            f"| {name} | {1000 * seconds:.1f} | {peer[:, 0].mean() / seconds:.1f}× | {cost:.4f} "
            f"| {hollow_cost:.4f} | {wins} |"
        )


def with_one_hot_features(graphs: Sequence[Graph]) -> list[Graph]:
    """POT has no categorical labels."""
    labels: list[Any] = [graph.labels for graph in graphs]
    atoms = np.unique(np.concatenate(labels))
    return [
        Graph(graph.structure, features=own.reshape(-1, 1) == atoms)
        for graph, own in zip(graphs, labels, strict=True)
    ]


def count_clean_cycles(seeds: int) -> None:
    results = (
        gromov.barycenter(noisy_cycles(seed=seed), 15, alpha=0.95, seed=seed)
        for seed in range(seeds)
    )
    clean = sum(
        nx.is_isomorphic(gromov.recover_edges(result.graph).to_networkx(), nx.cycle_graph(15))
        for result in results
    )
    print(f"\nNoisy cycles whose barycenter is a clean cycle: {clean} of {seeds} seeds")


def score_clustering(seeds: int) -> None:
    print(f"\n40 community graphs of 4 kinds, {seeds} seeds, one thread\n")
    print("| method | mean adjusted mutual information | least | ms |\n| --- | --- | --- | --- |")
    for model in gromov.GraphKMeans(4, size=30, n_jobs=1), gromov.GraphKMedoids(4, n_jobs=1):
        runs = []
        for seed in range(seeds):
            graphs, kinds = community_graphs(seed=seed)
            start = time.perf_counter()
            labels = model.set_params(seed=seed).fit_predict(graphs)
            runs.append((time.perf_counter() - start, adjusted_mutual_info_score(kinds, labels)))
        seconds, scores = np.transpose(runs)
        print(
            f"| {type(model).__name__} | {scores.mean():.3f} | {scores.min():.3f} "
            f"| {1000 * seconds.mean():.0f} |"
        )


def main() -> None:
    mutag = Path(os.environ.get("GROMOV_DATA", ROOT.parent / "shared" / "data")) / "tu/MUTAG.zip"
    with threadpool_limits(1):
        compare("9 noisy cycles", [noisy_cycles(seed=seed) for seed in range(10)], 15, 0.95)
        if mutag.exists():
            molecules = with_one_hot_features(list(gromov.read(mutag))[:50])
            compare("The first 50 MUTAG graphs", [molecules] * 3, 18, 0.5)
        else:
            print(f"\nMUTAG is left out: there is no {mutag}")
    count_clean_cycles(100)
    score_clustering(10)


if __name__ == "__main__":
    main()
