import pickle

import networkx as nx
import numpy as np
import pytest

from gromov import Graph, weisfeiler_lehman

PATH = [(0, 1), (1, 2)]


def random_networks(directed):
    rng = np.random.default_rng(0)
    networks = [nx.gnp_random_graph(n, 0.15, seed=n, directed=directed) for n in range(1, 30)]
    for network in networks:
        network.add_edge(0, 0)
        nx.set_node_attributes(network, {v: str(rng.choice(["C", "N"])) for v in network}, "atom")
    return networks


def nested_tuples(network, rounds):
    """The colours by their definition, without digests."""
    arcs = network.to_directed()
    columns = [dict(arcs.nodes(data="atom"))]
    for _ in range(rounds):
        last = columns[-1]
        sides = arcs.successors, arcs.predecessors
        columns.append(
            {v: (last[v], *(tuple(sorted(map(last.get, s(v)))) for s in sides)) for v in arcs}
        )
    return [[column[v] for column in columns] for v in arcs]


@pytest.mark.parametrize("directed", [False, True])
def test_labels_are_equal_exactly_where_neighbourhoods_are(directed):
    networks = random_networks(directed)
    labelled = weisfeiler_lehman((Graph.from_networkx(n, labels="atom") for n in networks), 3)
    found = np.vstack([graph.labels for graph in labelled])
    expected = [row for network in networks for row in nested_tuples(network, 3)]
    for column, truth in zip(found.T, zip(*expected, strict=True), strict=True):
        assert len(set(column)) == len(set(truth)) == len(set(zip(column, truth, strict=True)))
        assert 1 < len(set(truth)) < len(truth)


def test_a_graph_seen_later_gets_the_same_labels():
    graphs = [Graph.from_networkx(network, labels="atom") for network in random_networks(False)]
    for graph, together in zip(graphs, weisfeiler_lehman(graphs, 3), strict=True):
        np.testing.assert_array_equal(weisfeiler_lehman([graph], 3)[0].labels, together.labels)


def test_labels_of_stored_models_stay_valid():
    [graph] = weisfeiler_lehman([Graph.from_edges(PATH, labels=["C", "O", "N"])], 1)
    assert graph.labels[1].tolist() == [-5477229870299745355, 6209757731178506177]


def test_an_undirected_edge_is_an_arc_each_way():
    arcs = Graph.from_edges([*PATH, (1, 0), (2, 1)], directed=True)
    directed, undirected = weisfeiler_lehman([arcs, Graph.from_edges(PATH)], 2)
    np.testing.assert_array_equal(directed.labels, undirected.labels)


def test_several_label_columns_make_one_colour():
    [graph] = weisfeiler_lehman([Graph.from_edges(PATH, labels=[[1, 2], [2, 1], [1, 2]])], 0)
    assert graph.labels.shape == (3, 1)
    assert graph.labels[0] == graph.labels[2] != graph.labels[1]


def test_all_but_the_features_is_kept():
    graph = Graph.from_edges(
        [("a", "b"), ("b", "c")], lengths=[2, 3], features=[1, 2, 3], weights=[1, 1, 2], name="g"
    )
    [labelled] = pickle.loads(pickle.dumps(weisfeiler_lehman([graph], 1)))
    assert (labelled.name, labelled.node_names, labelled.features) == ("g", tuple("abc"), None)
    np.testing.assert_array_equal(labelled.structure, graph.structure)
    np.testing.assert_array_equal(labelled.weights, graph.weights)
    assert weisfeiler_lehman([], 2) == []


@pytest.mark.parametrize(
    ("other", "rounds", "error", "message"),
    [
        (Graph.from_edges(PATH), -1, ValueError, "rounds must be at least 0"),
        (Graph.from_edges(PATH), 1.5, TypeError, "rounds must be an integer"),
        (Graph.from_points([0, 1], name="cloud"), 1, ValueError, "'cloud'.* need edges"),
        (Graph.from_edges(PATH, labels=[1, 2, 3]), 1, ValueError, r"graphs\[1\] has 1 column"),
        (nx.path_graph(2), 1, TypeError, r"graphs\[1\] must be a gromov.Graph"),
        (Graph.from_edges(PATH, size=10_000), 2**31 - 1, MemoryError, "rounds"),
    ],
)
def test_bad_input_is_refused(other, rounds, error, message):
    with pytest.raises(error, match=message):
        weisfeiler_lehman([Graph.from_edges(PATH), other], rounds)
