"""Results do not depend on how nodes are numbered, or on which graph comes first."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import KINDS, node_distances, random_graph, renumbered
from scipy.sparse.csgraph import floyd_warshall

from gromov import Graph, fused_gromov_wasserstein, gromov_wasserstein, lower_bound, read

DATASETS = (
    "BZR COX2 Cuneiform ENZYMES IMDB-BINARY IMDB-MULTI MUTAG NCI1 PROTEINS PROTEINS_full PTC_MR "
    "SYNTHETIC"
)


def shrikhande():
    steps = [(0, 1), (1, 0), (1, 1)]
    cells = itertools.product(range(4), range(4), steps)
    return nx.Graph(((x, y), ((x + dx) % 4, (y + dy) % 4)) for x, y, (dx, dy) in cells)


def rook():
    return nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4))


def chang():
    """Strongly regular, and not all of its nodes are alike: refinement alone cannot order it."""
    graph = nx.line_graph(nx.complete_graph(8))
    switched = [(0, 1), (2, 3), (4, 5), (6, 7)]
    for a, b in itertools.product(switched, set(graph) - set(switched)):
        (graph.remove_edge if graph.has_edge(a, b) else graph.add_edge)(a, b)
    return graph


SYMMETRIC = {
    "cycle": nx.cycle_graph(31),
    "4-cube": nx.hypercube_graph(4),
    "7-cube": nx.hypercube_graph(7),
    "petersen": nx.petersen_graph(),
    "complete": nx.complete_graph(40),
    "bipartite": nx.complete_bipartite_graph(9, 9),
    "tree": nx.balanced_tree(2, 6),
    "grid": nx.grid_2d_graph(6, 6, periodic=True),
    "triangles": nx.disjoint_union_all([nx.cycle_graph(3)] * 12 + [nx.cycle_graph(6)] * 3),
    "paley": nx.Graph(nx.paley_graph(29)),
    "chang": chang(),
    "shrikhande and rook": nx.disjoint_union(shrikhande(), rook()),
    **{f"{d}-regular": nx.random_regular_graph(d, 40, seed=d) for d in (3, 4, 7, 20)},
}


@pytest.mark.parametrize("structure", ["shortest_path", "adjacency"])
@pytest.mark.parametrize("name", SYMMETRIC)
def test_symmetric_graphs_have_one_form(name, structure):
    rng = np.random.default_rng(0)
    graph = Graph(Graph.from_networkx(SYMMETRIC[name], structure=structure).structure)
    for _ in range(8):
        copy = renumbered(graph, rng)
        result = gromov_wasserstein(graph, copy, effort="fast")
        order = result.plan.indices
        assert result.cost == 0
        np.testing.assert_array_equal(copy.structure[np.ix_(order, order)], graph.structure)


def test_graphs_that_refinement_cannot_tell_apart_are_not_confused():
    assert gromov_wasserstein(*map(Graph.from_networkx, (shrikhande(), rook()))).cost > 0


@pytest.mark.parametrize("name", DATASETS.split())
def test_every_real_graph_is_at_distance_0_from_a_renumbered_copy(data_dir, name):
    rng = np.random.default_rng(0)
    for graph in read(data_dir / "tu" / f"{name}.zip", edge_labels=[], edge_features=[]):
        copy = renumbered(graph, rng)
        assert fused_gromov_wasserstein(graph, copy, effort="fast").cost == 0
        assert gromov_wasserstein(graph, copy, effort="fast").cost == 0


@given(
    st.integers(0, 2**32),
    st.sampled_from(KINDS),
    st.sampled_from(["features", "labels", None]),
    st.booleans(),
    st.sampled_from(["fast", "balanced", "thorough"]),
    st.sampled_from([1, 2]),
)
def test_swapping_and_renumbering_change_nothing(seed, kind, data, weighted, effort, q):
    rng = np.random.default_rng(seed)
    g, h = (
        random_graph(rng, rng.integers(8, 11), kind, weighted=weighted, data=data) for _ in "gh"
    )
    result = fused_gromov_wasserstein(g, h, effort=effort, q=q)
    swapped = fused_gromov_wasserstein(h, g, effort=effort, q=q)
    assert swapped.cost == result.cost
    np.testing.assert_array_equal(swapped.plan.T.toarray(), result.plan.toarray())
    copies = renumbered(h, rng), renumbered(g, rng)
    moved = fused_gromov_wasserstein(*copies, effort=effort, q=q)
    assert moved.cost == pytest.approx(result.cost, rel=1e-12)
    assert lower_bound(*copies, q=q) == pytest.approx(lower_bound(g, h, q=q), rel=1e-12)


@given(st.integers(0, 2**32))
def test_the_same_holds_for_a_given_feature_cost(seed):
    rng = np.random.default_rng(seed)
    g, h = (random_graph(rng, rng.integers(8, 10), "edges", data="labels") for _ in "gh")

    def cost(first, second):
        given_cost = node_distances(first, second)
        return fused_gromov_wasserstein(first, second, feature_cost=given_cost, effort="fast").cost

    assert cost(g, h) == cost(renumbered(h, rng), renumbered(g, rng))
    assert cost(g, renumbered(g, rng)) == 0


def ring_with_decimal_lengths():
    adjacency = nx.to_numpy_array(nx.cycle_graph(24)) * np.tile([0.1, 0.2, 0.7], 8)
    return np.maximum(adjacency, adjacency.T)


def test_rounding_in_weighted_shortest_paths_changes_nothing():
    rng = np.random.default_rng(0)
    ring, other = Graph.from_adjacency(ring_with_decimal_lengths()), random_graph(rng, 20)
    expected = gromov_wasserstein(ring, other, effort="fast").cost
    for _ in range(10):
        copy = renumbered(ring, rng)
        assert gromov_wasserstein(ring, copy, effort="fast").cost == 0
        assert gromov_wasserstein(copy, other, effort="fast").cost == expected


def test_rounding_in_a_given_matrix_does_not_hide_a_copy():
    rng = np.random.default_rng(0)
    adjacency = ring_with_decimal_lengths()
    distances = []
    for order in (rng.permutation(24) for _ in range(10)):
        copy = Graph(floyd_warshall(adjacency[np.ix_(order, order)]))
        ring = Graph(floyd_warshall(adjacency))
        distances.append(gromov_wasserstein(ring, copy, effort="fast").distance)
    assert 0 < max(distances) < 1e-14
