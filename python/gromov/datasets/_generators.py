"""Seeded random graphs, after the experiments of Vayer, Chapel, Flamary, Tavenard, Courty 2019."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gromov._base.convert import as_integer, as_number, as_seed
from gromov._graph.graph import Graph


def noisy_cycles(
    count: int = 9,
    *,
    sizes: Iterable[int] = range(16, 26),
    chord_probability: float = 1 / 3,
    noise: float = 0.3,
    seed: int = 0,
) -> list[Graph]:
    """Cycles with short chords, whose feature is one period of a sine plus Gaussian noise.

    Args:
        sizes: The numbers of nodes, from which each graph draws one.
        chord_probability: The chance that a node is joined to the one after the next.
        noise: The standard deviation of the noise.
    """
    choices = _as_counts(sizes, "sizes", 3)
    probability = _as_probability(chord_probability, "chord_probability")
    deviation = _as_deviation(noise)
    random = np.random.default_rng(as_seed(seed))
    graphs = []
    for index in range(as_integer(count, "count", 1)):
        size = int(random.choice(choices))
        nodes = np.arange(size)
        chords = nodes[random.random(size) < probability]
        edges = np.c_[np.r_[nodes, chords], np.r_[nodes + 1, chords + 2] % size]
        features = random.normal(np.sin(2 * np.pi * nodes / size), deviation)
        graphs.append(Graph.from_edges(edges, features=features, name=f"cycle {index}"))
    return graphs


def community_graphs(
    count: int = 40,
    *,
    communities: Iterable[int] = (1, 2, 3, 4),
    sizes: Iterable[int] = (20, 30, 40),
    link_probability: float = 0.2,
    noise: float = 0.3,
    seed: int = 0,
) -> tuple[list[Graph], NDArray[np.int64]]:
    """Chains of cliques of equal size, and the number of cliques in each graph.

    A node's feature is its clique's place in the chain, plus 1 in the second half of the clique,
    plus Gaussian noise.

    Args:
        communities: The numbers of cliques, which the graphs take in turn.
        sizes: The numbers of nodes, from which each graph draws one.
        link_probability: The chance of each edge between two neighbouring cliques.
        noise: The standard deviation of the noise.
    """
    kinds = np.resize(_as_counts(communities, "communities", 1), as_integer(count, "count", 1))
    choices = _as_counts(sizes, "sizes", int(kinds.max()))
    probability = _as_probability(link_probability, "link_probability")
    deviation = _as_deviation(noise)
    random = np.random.default_rng(as_seed(seed))
    graphs = []
    for index, cliques in enumerate(kinds):
        size = int(random.choice(choices))
        clique, half = np.divmod(2 * cliques * np.arange(size) // size, 2)
        pairs = np.c_[np.triu_indices(size, 1)]
        gap = clique[pairs[:, 1]] - clique[pairs[:, 0]]
        edges = pairs[(gap == 0) | ((gap == 1) & (random.random(len(pairs)) < probability))]
        features = random.normal(clique + half, deviation)
        graphs.append(Graph.from_edges(edges, size=size, features=features, name=f"graph {index}"))
    return graphs, kinds


def _as_counts(values: Iterable[int], name: str, least: int) -> NDArray[np.int64]:
    if not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a sequence of integers, not {values!r}")
    counts = [as_integer(value, f"{name}[{k}]", least) for k, value in enumerate(values)]
    if not counts:
        raise ValueError(f"{name} is empty")
    return np.array(counts, dtype=np.int64)


def _as_probability(value: float, name: str) -> float:
    if not 0 <= as_number(value, name) <= 1:
        raise ValueError(f"{name} must be between 0 and 1, not {value}")
    return float(value)


def _as_deviation(noise: float) -> float:
    if not 0 <= as_number(noise, "noise") < math.inf:
        raise ValueError(f"noise must be a finite number of at least 0, not {noise}")
    return float(noise)
