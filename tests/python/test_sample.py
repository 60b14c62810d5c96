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


# Every node has four neighbours, but 0, 1 and 2 are in other surroundings than the rest.
REGULAR = nx.Graph([*((a, b) for a in range(3) for b in range(3, 7)), (3, 6), (4, 5)])
TIED = [REGULAR, *(nx.random_regular_graph(3, 14, seed=seed) for seed in range(5))]
TIED += [nx.disjoint_union(nx.cycle_graph(11), nx.cycle_graph(12)), nx.DiGraph(REGULAR.edges)]


@pytest.mark.parametrize("as_matrix", [False, True])
@pytest.mark.parametrize("network", TIED)
def test_ties_between_unlike_nodes_do_not_go_by_the_numbering(network, as_matrix):
    samples = set()
    for seed in range(10):
        order = np.random.default_rng(seed).permutation(len(network)).tolist()
        graph = Graph.from_edges(network.edges, node_names=order, directed=network.is_directed())
        small = gromov.sample(Graph(graph.structure) if as_matrix else graph, 4)
        samples.add(small.structure.tobytes())
    assert len(samples) == 1


def test_samples_of_molecules_do_not_depend_on_the_numbering(data_dir):
    rng = np.random.default_rng(0)
    for molecule in gromov.read(data_dir / "tu" / "MUTAG.zip"):
        order = rng.permutation(len(molecule))
        copies = molecule.structure, molecule.structure[np.ix_(order, order)]
        assert np.array_equal(*(gromov.sample(Graph(copy), 6).structure for copy in copies))


@pytest.mark.parametrize("directed", [False, True])
def test_unreachable_pairs_are_as_far_apart_as_in_the_whole_graph(directed):
    rng = np.random.default_rng(0)
    for trial in range(200):
        edges = rng.integers(20, size=(rng.integers(5, 35), 2))
        lengths = rng.uniform(0, 2, len(edges)) if trial % 2 else None
        graph = Graph.from_edges(edges, lengths=lengths, size=20, directed=directed)
        small = gromov.sample(graph, 4)
        nodes = list(small.node_names)
        assert np.allclose(small.structure, graph.structure[np.ix_(nodes, nodes)], 1e-14, 0)


@pytest.mark.parametrize("directed", [False, True])
def test_a_large_graph_with_many_fragments(directed):
    path, pairs = np.arange(50_000), np.arange(50_001, 100_000, 2)
    edges = np.delete(np.append(path, pairs), 30_000)[:, None] + [0, 1]
    assert gromov.sample(Graph.from_edges(edges, directed=directed), 6).structure.max() == 30_001


@pytest.mark.parametrize(
    "build",
    [
        lambda **data: Graph.from_edges(nx.path_graph(5).edges, **data),
        lambda **data: Graph.from_points(np.arange(5.0)[:, None], **data),
        lambda **data: Graph(abs(np.arange(5) - np.arange(5)[:, None]), **data),
    ],
)
def test_nodes_without_weight_come_last(build):
    assert gromov.sample(build(weights=[0, 0, 1, 0, 0]), 2).weights.tolist() == [1, 0]
    assert set(gromov.sample(build(weights=[0, 1, 1, 1, 0]), 2).node_names) == {1, 3}


@pytest.mark.parametrize("neighbors", [None, 4])
def test_nodes_to_keep_stay_and_the_rest_spread_around_them(neighbors):
    names = [f"n{k}" for k in range(101)]
    line = gromov.Graph.from_points(np.arange(101.0), node_names=names, neighbors=neighbors)
    found = gromov.sample(line, 3, keep=["n1", "n99"]).node_names
    assert set(found[:2]) == {"n1", "n99"} and abs(int(found[2][1:]) - 50) <= 2
    assert set(gromov.sample(line, 2, keep=names[5:9]).node_names) == set(names[5:9])
    with pytest.raises(ValueError, match="keep names 7, which is no node"):
        gromov.sample(line, 3, keep=[7])
