"""`align` on real networks with a known answer, on one thread."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np
from sklearn.neighbors import NearestNeighbors

import gromov
from benchmarks import _networks
from benchmarks._measure import Rows, cpu_timed, duration, print_table
from benchmarks._networks import Case, Ints
from benchmarks.defaults import connectome

SEEDS = range(3)
Maker = Callable[[int], Case]


def by_features(case: Case) -> Ints:
    return NearestNeighbors(n_neighbors=1).fit(case.h.features).kneighbors(case.g.features)[1][:, 0]


def by_match(case: Case) -> Ints:
    places = {name: place for place, name in enumerate(case.h.node_names)}
    return np.array([places[name] for _, name in gromov.match(case.g, case.h, n_jobs=1).pairs])


def with_features() -> Iterator[tuple[str, Maker]]:
    for title, name in (("Douban", "douban"), ("ACM-DBLP", "acm_dblp")):
        make = partial(_networks.attributed, name)
        yield title, make
        yield f"{title}, 20% known", partial(make, known=True)
        yield f"{title}, 20% of features wrong", partial(make, swapped=0.2)


def of_synapses(seed: int) -> Case:
    """The left side against the right, with directions and counts."""
    sides, rng, graphs = connectome(), np.random.default_rng(seed), []
    names = sorted({name for side in sides for edge in side for name in edge[:2]})
    orders = [rng.permutation(names) for _ in sides]
    for side, order in zip(sides, orders, strict=True):
        network = nx.empty_graph(order.tolist(), nx.DiGraph)
        network.add_weighted_edges_from((a, b, int(count)) for a, b, count in side)
        graphs.append(gromov.Graph.from_networkx(network))
    return Case(graphs[0], graphs[1], np.argsort(orders).T, np.empty((0, 2), np.int64))


def without_features() -> Iterator[tuple[str, Maker]]:
    def of_matrices(make: Callable[..., tuple[np.ndarray, ...]], noise: int, seed: int) -> Case:
        a, b, truth = make(noise, seed)
        g, h = map(gromov.Graph.from_adjacency, (a, b))
        return Case(g, h, np.c_[np.arange(len(a)), truth], np.empty((0, 2), np.int64))

    yield "yeast, 15% more edges", partial(of_matrices, _networks.yeast, 15)
    yield "Arenas, 10% fewer edges", partial(of_matrices, _networks.arenas, 10)
    yield "connectome", of_synapses


def measured(case: Case, peer: Callable[[Case], Ints]) -> list[float]:
    rows, columns = case.truth.T
    seconds, found = cpu_timed(partial(gromov.align, *case[:2], landmarks=case.known, n_jobs=1))
    is_right, is_sure = found.partners[rows] == columns, found.confidence[rows] > 0.9
    theirs = np.mean(peer(case)[rows] == columns)
    return [is_right.mean(), theirs, is_sure.mean(), np.mean(is_right & is_sure), seconds]


def rows_of(cases: Iterator[tuple[str, Maker]], peer: Callable[[Case], Ints]) -> Rows:
    for name, make in cases:
        runs = np.array([measured(make(seed), peer) for seed in SEEDS])
        ours, theirs, sure, sure_and_right, seconds = runs.mean(axis=0)
        shares = ours, runs[:, 0].min(), theirs, sure, sure_and_right / sure if sure else np.nan
        yield [name, *(f"{share:.1%}" for share in shares), duration(seconds)]


def main() -> None:
    warnings.simplefilter("ignore")
    ours, rest = ["nodes right", "worst seed"], ["confident", "right among those", "time"]
    print_table(
        ["with features", *ours, "nearest features", *rest], rows_of(with_features(), by_features)
    )
    print_table(["edges alone", *ours, "`match`", *rest], rows_of(without_features(), by_match))


if __name__ == "__main__":
    main()
