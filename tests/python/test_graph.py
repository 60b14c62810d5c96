import pickle

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from reference import KINDS, random_graph
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

import gromov
from gromov import Graph, fused_gromov_wasserstein
from gromov._tiled.fingerprint import fingerprint

PATH = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
PATH_DISTANCES = [[0, 1, 2], [1, 0, 1], [2, 1, 0]]


@given(st.integers(0, 2**32), st.integers(1, 30), st.booleans(), st.booleans())
def test_shortest_paths_equal_scipys(seed, size, directed, weighted):
    rng = np.random.default_rng(seed)
    adjacency = (rng.random((size, size)) < 0.1) * (rng.random((size, size)) if weighted else 1.0)
    adjacency = adjacency if directed else np.maximum(adjacency, adjacency.T)
    expected = np.nan_to_num(shortest_path(adjacency), posinf=99)
    np.testing.assert_allclose(Graph.from_adjacency(adjacency, unreachable=99).structure, expected)


@pytest.mark.parametrize(
    "graph",
    [
        Graph(PATH_DISTANCES),
        Graph(scipy.sparse.csr_array(PATH_DISTANCES)),
        Graph(np.asfortranarray(PATH_DISTANCES, dtype=np.float32)),
        Graph.from_adjacency(PATH),
        Graph.from_adjacency(np.array(PATH, dtype=bool)),
        Graph.from_adjacency(scipy.sparse.coo_matrix(PATH)),
        Graph.from_edges([(0, 1), (2, 1), (1, 0), (1, 1)]),
        Graph.from_edges([(0, 1), (1, 2), (1, 2)], lengths=[1, 5, 1]),
        Graph.from_edges(np.array([[0.0, 1.0], [1.0, 2.0]])),
        Graph.from_edges([("a", "b"), ("b", "c")]),
        Graph.from_edges([(30, 20), (10, 20)], node_names=[10, 20, 30]),
        Graph.from_networkx(nx.path_graph("xyz")),
        Graph.from_networkx(nx.grid_2d_graph(1, 3)),
        Graph.from_networkx(nx.MultiGraph([(0, 1, {"weight": 7}), (0, 1), (1, 2)])),
        Graph.from_points([5, 6, 7]),
    ],
)
def test_every_way_to_give_a_path(graph):
    np.testing.assert_array_equal(graph.structure, PATH_DISTANCES)
    np.testing.assert_array_equal(graph.weights, [1 / 3] * 3)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "chebyshev"])
def test_point_metrics_equal_scipys_far_from_the_origin(metric):
    points = np.float32(1000 + np.random.default_rng(0).random((9, 3)))
    structure = Graph.from_points(points, structure=metric).structure
    np.testing.assert_allclose(structure, cdist(points, points, metric), rtol=1e-14)


def test_unreachable_pairs_get_the_largest_distance_plus_the_mean_length():
    assert Graph.from_edges([(0, 1), (1, 2)], lengths=[1, 3], size=4).structure[0, 3] == 4 + 2
    np.testing.assert_array_equal(Graph.from_edges([], size=2).structure, [[0, 2], [2, 0]])


@pytest.mark.parametrize("loops", [[], [(0, 0), (3, 3)]])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_a_graph_without_edges_is_not_the_complete_graph(kind, loops, tmp_path):
    network = nx.empty_graph(4, kind)
    network.add_edges_from(loops)
    nx.write_graphml(network, tmp_path / "theirs.graphml")
    made = Graph.from_networkx(network)
    gromov.write(made, tmp_path / "ours.graphml")
    gromov.write(made, tmp_path / "ours.zip")
    complete = Graph.from_networkx(nx.complete_graph(4))
    for empty in (made, pickle.loads(pickle.dumps(made)), *gromov.read(tmp_path)):
        assert gromov.gromov_wasserstein(empty, complete).cost == pytest.approx(12 / 16)
    assert gromov.sample(made, 2).structure.max() == 2


def test_a_stored_graph_without_edges_keeps_its_distances(tmp_path):
    """Up to 0.2.0 the default was 1, and was stored as None."""
    made = Graph.from_edges([], size=2)
    state = made.__getstate__()
    state["source"]["unreachable"] = None
    unpickled = Graph.__new__(Graph)
    unpickled.__setstate__(state)
    gromov.write(unpickled, tmp_path / "g.graphml")
    assert '"unreachable": null' in (tmp_path / "g.graphml").read_text()
    for old in (unpickled, gromov.read(tmp_path / "g.graphml")[0]):
        assert old.structure.max() == 1
        assert fingerprint([old]) == fingerprint([unpickled]) != fingerprint([made])


def test_adjacency_as_structure_keeps_signs_and_loops():
    matrix = [[2, -1], [0, 0]]
    graph = Graph.from_adjacency(matrix, structure="adjacency")
    np.testing.assert_array_equal(graph.structure, matrix)
    np.testing.assert_array_equal(graph.adjacency.toarray(), matrix)


def test_a_large_graph_stays_sparse():
    nodes = np.arange(500_000)
    graph = Graph.from_edges(np.column_stack([nodes, nodes + 1]))
    assert len(pickle.loads(pickle.dumps(graph))) == 500_001


def test_networkx_attributes_go_in_and_out():
    source = nx.DiGraph(name="pair")
    source.add_node("a", element="C", x=1, y=2, mass=1)
    source.add_node("b", element="O", x=3, y=4, mass=3)
    source.add_edge("a", "b", bond=1.5)
    graph = Graph.from_networkx(
        source, labels="element", features=["x", "y"], weights="mass", length="bond"
    )
    back = graph.to_networkx()
    assert (back.name, back.is_directed()) == ("pair", True)
    assert back.nodes["b"] == {"features": [3, 4], "label": "O", "weight": 0.75}
    assert list(back.edges(data=True)) == [("a", "b", {"length": 1.5})]


def test_labels_agree_between_graphs():
    def cost(first, second):
        graphs = (Graph([[0]], labels=[label]) for label in (first, second))
        return fused_gromov_wasserstein(*graphs, alpha=0, q=1).cost

    assert cost("C", "C") == cost(3, 3.0) == cost(True, 1) == cost(-1, -1) == 0
    assert cost("C", "N") == cost(2**62, 2**62 + 1) == cost(0, -(2**63)) == 1
    assert cost(["C", 1, 2], ["N", 1, 3]) == 2


def test_a_graph_is_immutable():
    given_values = np.ones((2, 2))
    graph = Graph.from_points(given_values, features=given_values, labels=[1, 2])
    given_values[0] = 5
    assert graph.structure.max() == 0
    for name in ("structure", "features", "labels", "weights", "points"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(graph, name)[0] = 2
        with pytest.raises(AttributeError):
            setattr(graph, name, None)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("data", ["features", "labels"])
def test_pickling_keeps_every_bit(kind, data):
    graph = random_graph(np.random.default_rng(0), 9, kind, weighted=True, data=data)
    copy = pickle.loads(pickle.dumps(graph))
    for name in ("structure", "features", "labels", "weights", "node_names", "name"):
        np.testing.assert_array_equal(getattr(copy, name), getattr(graph, name))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Graph([[0, np.nan], [1, 0]], name="g"), r"graph 'g': structure\[0, 1\] is NaN"),
        (lambda: Graph([[np.inf]]), r"structure\[0, 0\] is infinite"),
        (lambda: Graph(np.ones((2, 3))), "must be square"),
        (lambda: Graph([]), "no nodes"),
        (lambda: Graph.from_edges([]), "no nodes"),
        (lambda: Graph.from_networkx(nx.Graph()), "no nodes"),
        (lambda: Graph(PATH, weights=[1, -1, 1]), r"weights\[1\] is negative"),
        (lambda: Graph(PATH, weights=[0, 0, 0]), "weights is zero everywhere"),
        (lambda: Graph(PATH, features=[1, np.nan, 1]), r"features\[1, 0\] is NaN"),
        (lambda: Graph(PATH, features=[1, 2]), "features has 2 rows for 3 nodes"),
        (lambda: Graph(PATH, features=[]), "features is empty"),
        (lambda: Graph(PATH, labels=["a", np.nan, "b"]), r"labels\[1\] is NaN"),
        (lambda: Graph(PATH, labels=[0.5, 1, 2]), "give real values as features"),
        (lambda: Graph(PATH, node_names="ab"), "node_names has 2 entries for 3 nodes"),
        (lambda: Graph.from_adjacency([[0, np.nan], [1, 0]]), r"edge \(0, 1\).*NaN"),
        (lambda: Graph.from_adjacency([[0, -1], [-1, 0]]), "negative length"),
        (lambda: Graph.from_adjacency(PATH, structure="geodesic"), "one of 'shortest_path'"),
        (lambda: Graph.from_adjacency(PATH, unreachable=np.inf), "unreachable must be"),
        (lambda: Graph.from_edges([(0, 1, 2.5)]), "lengths go in lengths="),
        (lambda: Graph.from_edges([(0, -1)]), "no node position"),
        (lambda: Graph.from_edges([(0, 5)], size=3), "outside 0 to 2"),
        (lambda: Graph.from_edges([(0, 10**9)]), "more than the limit"),
        (lambda: Graph.from_edges([("a", "b")], node_names="ac"), "'b', which is not in"),
        (lambda: Graph.from_networkx(nx.path_graph(2), labels="x"), "node 0 has no attribute 'x'"),
        (lambda: Graph.from_points([[0, np.nan]]), r"points\[0, 1\] is NaN"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()
