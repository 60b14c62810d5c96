"""Random multigraphs come back from each network format as they were written."""

import json

import networkx as nx
import numpy as np
import pytest

import gromov
from gromov import Graph

SYLLABLES = ["a", "Zo", "é", "中", "'", "&", "<", ">", "#", "%", "[", "]", "*", "\\", "-", " x"]


def random_multigraph(rng, with_spaces):
    def word():
        return "".join(["w", *rng.choice(SYLLABLES[: None if with_spaces else -1], 3)])

    def number():
        return float(rng.random() * 10.0 ** rng.integers(-8, 20))

    network = nx.MultiDiGraph() if rng.random() < 0.5 else nx.MultiGraph()
    names = [f"{word()}{k}" for k in range(rng.integers(1, 8))]
    network.add_nodes_from(
        (name, {"kind": word(), "x": number(), "y": -number()}) for name in names
    )
    for a, b in rng.integers(len(names), size=(rng.integers(1, 14), 2)):
        network.add_edge(names[a], names[b], weight=number(), bond=word())
    return network


def write_json(network, path):
    links = [{"source": a, "target": b, **own} for a, b, own in network.edges(data=True)]
    nodes = [{"id": name, **own} for name, own in network.nodes(data=True)]
    kind = {"directed": network.is_directed(), "multigraph": True}
    path.write_text(json.dumps(kind | {"nodes": nodes, "links": links}))


def edge_rows(graph, directed):
    """Each edge with its data, as often as it occurs."""
    rows = zip(graph.edges.tolist(), graph._edges.lengths, graph.edge_labels, strict=True)
    named = (([graph.node_names[end] for end in ends], *data) for ends, *data in rows)
    return sorted((ends if directed else sorted(ends), *data) for ends, *data in named)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("g.graphml", nx.write_graphml),
        ("g.gml", nx.write_gml),
        ("g.gexf", nx.write_gexf),
        ("g.net", nx.write_pajek),
        ("g.json", write_json),
        ("g.edgelist", nx.write_edgelist),
    ],
)
def test_what_networkx_writes(tmp_path, name, write):
    rng, is_list = np.random.default_rng(0), name == "g.edgelist"
    for _ in range(30):
        network = random_multigraph(rng, with_spaces=not is_list)
        write(network, tmp_path / name)
        options = {"length": "weight", "edge_labels": "bond"}
        if not is_list:
            options["features"] = ["x", "y"]
        if name not in ("g.edgelist", "g.net"):
            options["labels"] = "kind"
        expected, directed = Graph.from_networkx(network, **options), network.is_directed()
        (found,) = gromov.read(tmp_path / name, **options, directed=directed if is_list else None)
        assert edge_rows(found, directed) == edge_rows(expected, directed)
        if not is_list:
            assert found.node_names == expected.node_names
            for part in ("structure", "features", "labels"):
                np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))


@pytest.mark.parametrize("name", ["g.graphml", "g.zip"])
def test_what_gromov_writes(tmp_path, name):
    rng = np.random.default_rng(1)
    options = {"length": "weight", "edge_labels": "bond", "features": ["x", "y"], "labels": "kind"}
    graphs = [Graph.from_networkx(random_multigraph(rng, True), **options) for _ in range(30)]
    gromov.write(graphs, tmp_path / name)
    for expected, found in zip(graphs, gromov.read(tmp_path / name), strict=True):
        assert found.node_names == expected.node_names
        for part in ("structure", "features", "labels"):
            np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))
        directed = expected._edges.directed
        rows = edge_rows(expected, directed)
        if name == "g.zip" and not directed:  # TU lists an edge from both its ends.
            rows = sorted(rows + [row for row in rows if row[0][0] != row[0][1]])
        assert edge_rows(found, directed) == rows
