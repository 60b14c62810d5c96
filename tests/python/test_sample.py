import networkx as nx
import numpy as np
import pytest

import gromov
from gromov import Graph

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(60, 3))
LATTICE = nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 10))
LENGTHS = RNG.uniform(1, 2, LATTICE.number_of_edges())
KINDS = {
    "points": lambda order: Graph.from_points(POINTS[order], node_names=order),
    "matrix": lambda order: Graph(Graph.from_points(POINTS[order]).structure, node_names=order),
    "weighted": lambda order: Graph.from_edges(LATTICE.edges, lengths=LENGTHS, node_names=order),
    "lattice": lambda order: Graph.from_edges(LATTICE.edges, node_names=order),
    "tree": lambda order: Graph.from_edges(
        nx.random_labeled_tree(60, seed=1).edges, node_names=order
    ),
}


@pytest.mark.parametrize("build", KINDS.values(), ids=KINDS)
def test_each_node_is_the_farthest_from_those_before_it(build):
    graph = build(range(60))
    small = gromov.sample(graph, 12)
    nodes, whole = list(small.node_names), graph.structure
    assert np.array_equal(small.structure, whole[np.ix_(nodes, nodes)])
    for k in range(1, 12):
        gaps = whole[nodes[:k]].min(axis=0)
        assert gaps[nodes[k]] == pytest.approx(gaps.max(), rel=1e-12)


@pytest.mark.parametrize("build", KINDS.values(), ids=KINDS)
def test_the_numbering_does_not_matter(build):
    expected = gromov.sample(build(range(60)), 12).structure
    for seed in range(10):
        order = np.random.default_rng(seed).permutation(60).tolist()
        assert np.array_equal(gromov.sample(build(order), 12).structure, expected)


def test_nodes_keep_their_data_and_edges_their_direction():
    ring = nx.cycle_graph(20, nx.DiGraph)
    graph = Graph.from_networkx(ring, features=range(20), labels=range(20), weights=range(1, 21))
    small = gromov.sample(graph, 4)
    nodes = np.array(small.node_names)
    assert np.array_equal(small.structure, (nodes - nodes[:, None]) % 20)
    assert small.labels.tolist() == small.features.ravel().tolist() == nodes.tolist()
    assert np.allclose(small.weights, (nodes + 1) / (nodes + 1).sum())


def test_fragments_do_not_use_up_the_sample():
    parts = [nx.path_graph(100), nx.path_graph(60), *[nx.path_graph(2)] * 30]
    small = gromov.sample(Graph.from_networkx(nx.disjoint_union_all(parts), unreachable=500), 10)
    assert 100 <= max(small.node_names) < 160
    assert small.structure.max() == 500


def test_limits():
    graph = Graph.from_points(np.zeros((5, 2)))
    assert gromov.sample(graph, 5) is graph
    assert len(set(gromov.sample(graph, 4).node_names)) == 4
    with pytest.raises(ValueError, match="at least 1"):
        gromov.sample(graph, 0)
    with pytest.raises(ValueError, match="sampling needs distances"):
        gromov.sample(Graph.from_edges([(0, 1)], structure="adjacency"), 1)


def test_a_graph_too_large_for_its_matrix():
    path = Graph.from_edges(np.arange(200_000)[:, None] + [0, 1])
    assert sorted(gromov.sample(path, 3).node_names) == [0, 100_000, 200_000]


def test_the_nearest_neuron_is_usually_of_the_same_type(data_dir):
    neurons = gromov.read(data_dir / "medulla_neurons_swc.zip", sample=100)
    assert len(neurons) == 88
    nearest = gromov.nearest(None, neurons, 1, effort="fast").indices[:, 0]
    assert np.mean(neurons.targets[nearest] == neurons.targets) >= 0.88
