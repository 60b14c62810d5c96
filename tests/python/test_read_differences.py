"""Reading keeps what tells two inputs apart."""

import pickle
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from conftest import require_extra
from hypothesis import given, settings
from hypothesis import strategies as st

import gromov
from gromov import Graph

WRITERS = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "gexf": nx.write_gexf,
    "edgelist": nx.write_edgelist,
    "edges": nx.write_weighted_edgelist,
}


def are_apart(g, h):
    costs = gromov.pairwise([g, h]).cost[0, 1], gromov.fused_gromov_wasserstein(g, h).cost
    return min(*costs, gromov.match(g, h).cost) > 1e-9


def read_back(networks, suffix, folder, **options):
    if suffix is None:
        return [Graph.from_networkx(network, **options) for network in networks]
    paths = [folder / f"{k}.{suffix}" for k in range(len(networks))]
    for network, path in zip(networks, paths, strict=True):
        WRITERS[suffix](network, path)
    return gromov.read(paths, **options)


@settings(max_examples=6)
@given(seed=st.integers(0, 999), is_weighted=st.booleans())
@pytest.mark.parametrize("suffix", [None, *WRITERS])
def test_one_weight_sets_networks_apart(suffix, tmp_path_factory, seed, is_weighted):
    rng, first = (
        np.random.default_rng(seed),
        nx.connected_watts_strogatz_graph(9, 4, 0.4, seed=seed),
    )
    for edge in first.edges:
        first.edges[edge]["weight"] = float(rng.integers(1, 5)) if is_weighted else 1.0
    second = first.copy()
    second.edges[list(first.edges)[seed % 18]]["weight"] += 0.5
    folder = tmp_path_factory.mktemp("networks")
    assert are_apart(*read_back([first, second], suffix, folder))
    assert not are_apart(*read_back([first, second], suffix, folder, edge_features=[]))


@settings(max_examples=6)
@given(seed=st.integers(0, 999))
@pytest.mark.parametrize("suffix", [None, *WRITERS])
def test_one_direction_sets_networks_apart(suffix, tmp_path_factory, seed):
    first = nx.DiGraph(nx.connected_watts_strogatz_graph(9, 4, 0.4, seed=seed))
    nx.set_edge_attributes(first, 1.0, "weight")
    second = first.copy()
    second.remove_edge(*list(first.edges)[seed % 36])
    assert are_apart(*read_back([first, second], suffix, tmp_path_factory.mktemp("networks")))


@settings(max_examples=20)
@given(seed=st.integers(0, 999))
def test_one_label_sets_graphs_with_features_apart(seed):
    rng = np.random.default_rng(seed)
    points, features, labels = rng.random((8, 2)), rng.random((8, 3)), rng.integers(2, size=8)
    g, h = (
        Graph.from_points(points, features=features, labels=own)
        for own in (labels, labels + (np.arange(8) == seed % 8))
    )
    assert gromov.pairwise([g], [h]).cost[0, 0] > 1e-9 < gromov.match(g, h).cost


@pytest.mark.parametrize(
    "pair",
    [("CCCC", "CC=CC"), ("C1CCCCC1", "c1ccccc1"), ("C/C=C/C", "C/C=C\\C"), ("CCO", "CC[O-]")],
)
def test_one_bond_sets_molecules_apart_from_every_source(pair, tmp_path):
    chem = require_extra("rdkit.Chem")
    (tmp_path / "two.smi").write_text("\n".join(pair))
    with chem.SDWriter(tmp_path / "two.sdf") as writer:
        for smiles in pair:
            writer.write(chem.MolFromSmiles(smiles))
    expected = gromov.pairwise(map(Graph.from_smiles, pair)).cost[0, 1]
    assert expected > 0
    converted = [Graph.from_rdkit(chem.MolFromSmiles(smiles)) for smiles in pair]
    for graphs in (converted, gromov.read(tmp_path / "two.smi"), gromov.read(tmp_path / "two.sdf")):
        assert gromov.pairwise(graphs).cost[0, 1] == expected
    assert gromov.pairwise(gromov.read(tmp_path / "two.smi", preset=None)).cost[0, 1] == 0


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("a,b,2 b,c,3", [[0, 2, 0], [2, 0, 3], [0, 3, 0]]),
        ("a,b,2 b,a,2 b,c,3 c,b,3", [[0, 2, 0], [2, 0, 3], [0, 3, 0]]),
        ("a,b,2 a,b,5 b,c,3", [[0, 7, 0], [7, 0, 3], [0, 3, 0]]),
        ("a,b,2 b,a,2 b,c,3", [[0, 2, 0], [2, 0, 3], [0, 0, 0]]),
        ("a,b,2 b,a,4 b,c,3 c,b,3", [[0, 2, 0], [4, 0, 3], [0, 3, 0]]),
    ],
    ids=["once", "mirrored", "repeated", "partly mirrored", "unequal"],
)
def test_a_table_gives_strengths_and_shows_its_direction(rows, expected, tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("\n".join(["source,target,weight", *rows.split()]))
    [graph] = gromov.read(path)
    gromov.write([graph], tmp_path / "again.graphml")
    for each in (
        graph,
        pickle.loads(pickle.dumps(graph)),
        *gromov.read(tmp_path / "again.graphml"),
    ):
        network = each.to_networkx()
        for *_, data in network.edges(data=True):
            data["weight"] = data["features"][0]
        assert nx.to_numpy_array(network).tolist() == expected
        assert gromov.edit_distance(each, graph, parallel_edges=False).distance == 0
    [measured] = gromov.read(path, length="weight")
    assert measured.edge_features is None and measured.structure[0, 1] == 2


def test_the_edge_data_of_pyg_counts():
    def converted(**attributes):
        arcs = np.array([[0, 1, 1, 2], [1, 0, 2, 1]])
        return SimpleNamespace(edge_index=arcs, num_nodes=3, **attributes)

    for name, kind in [("edge_weight", float), ("edge_attr", float), ("edge_attr", int)]:
        data = [converted(**{name: np.array([1, 1, k, k], kind)}) for k in (2, 3)]
        assert are_apart(*map(Graph.from_pyg, data))
        assert not are_apart(*(Graph.from_pyg(each, edge_features=[]) for each in data))


def strip(places):
    """A flat mesh of 1 × 0.1, and a straight neuron of length 1, with nodes at these places."""
    mesh = [f"v {x} {y} 0" for x in places for y in (0, 0.1)]
    mesh += [f"f {k} {k + 1} {k + 3} {k + 2}" for k in range(1, 2 * len(places) - 2, 2)]
    neuron = [f"{k + 1} 3 {x} 0 0 1 {k or -1}" for k, x in enumerate(places)]
    return {"obj": "\n".join(mesh), "swc": "\n".join(neuron)}


@pytest.mark.parametrize("suffix", ["obj", "swc"])
def test_the_density_of_nodes_is_not_shape(suffix, tmp_path):
    paths = [tmp_path / f"{power}.{suffix}" for power in (1, 3)]
    for path in paths:
        path.write_text(strip(np.linspace(0, 1, 50) ** int(path.stem))[suffix])
    spread, equal = (gromov.pairwise(gromov.read(paths, weights=w)).cost[0, 1] for w in (None, ""))
    assert spread < equal / 10
    graph = gromov.read(paths)[1]
    gromov.write([graph], tmp_path / "again.graphml")
    for each in (
        graph,
        pickle.loads(pickle.dumps(graph)),
        *gromov.read(tmp_path / "again.graphml"),
    ):
        np.testing.assert_array_equal(each.weights, graph.weights)
        np.testing.assert_allclose(gromov.sample(each, 8).weights, 1 / 8)


@pytest.mark.parametrize(
    ("name", "texts", "earlier"),
    [
        ("smi", ["CCO", "c1ccccc1", "C"], {"preset": None}),
        (
            "edges",
            ["a b 2\nb a 3\nb c 1", "a b 2\nb c 5"],
            {"edge_features": [], "directed": False},
        ),
        ("swc", [strip([0, 1, k])["swc"] for k in (3, 4)], {"weights": ""}),
    ],
)
def test_an_earlier_store_of_the_same_files_is_finished(
    name, texts, earlier, tmp_path, monkeypatch
):
    require_extra("zarr"), require_extra("rdkit")
    paths, out = [tmp_path / f"{k}.{name}" for k in range(len(texts))], tmp_path / "old.zarr"
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    monkeypatch.setattr("gromov._base.version.__version__", "0.2.0")
    expected = gromov.pairwise(gromov.read(paths, **earlier), alpha=None, out=out).cost
    (out / "cost/c/0/0").unlink()
    with pytest.warns(UserWarning, match="as they were read before"):
        np.testing.assert_array_equal(gromov.pairwise(gromov.read(paths), out=out).cost, expected)
