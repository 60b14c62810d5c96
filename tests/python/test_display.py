"""What a notebook shows of graphs, datasets and results."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.sparse
from conftest import require_extra

import gromov
from gromov import Dataset, Graph

G = Graph.from_edges([("a", "b"), ("b", "a"), ("b", "c")], labels=["C", "C", "O"], name="ethanol")
H = Graph.from_edges([("p", "q"), ("q", "r"), ("r", "s")], labels=["O", "C", "C", "N"])
X = np.random.default_rng(0).normal(size=(20, 2))


def rows(thing):
    """The texts in each row. Parsing also shows that the markup is well formed."""
    return [[cell.text or "" for cell in row] for row in parsed(thing).iter("tr")]


def parsed(thing):
    return ElementTree.fromstring(thing._repr_html_().encode())


def test_a_graph_shows_its_size_and_its_nodes():
    shown = rows(G)
    assert ["edges", "2"] in shown and ["labels", "C (2), O (1)"] in shown
    assert shown[-1] == ["c", "0.3333", "O"]


def test_a_dataset_shows_its_graphs_and_classes():
    shown = rows(Dataset([G, H, H], targets=["x", "y", "y"]))
    assert ["targets", "y (2), x (1)"] in shown and ["ethanol", "3", "2", "labels", "x"] in shown
    assert ["targets", "from -1 to 2.5"] in rows(Dataset([G, H, H], targets=[2.5, np.nan, -1]))
    assert ["graphs", "0"] in rows(Dataset([], targets=[]))


def test_a_molecule_names_its_labels():
    require_extra("rdkit")
    labels = ["labels", "8 columns: element, charge, aromatic, hydrogens, …"]
    assert labels in rows(Graph.from_smiles("CCO"))


def test_a_small_plan_is_shown_whole_and_a_large_one_by_its_main_columns():
    assert rows(gromov.transport([[0, 1], [1, 0]]))[-2:] == [["0", "0.5", "0"], ["1", "0", "0.5"]]
    assert ["3", "0.05", "16", "100%"] in rows(gromov.wasserstein(X, X[::-1]))


def test_a_match_shows_its_pairs_and_what_is_left():
    shown = rows(gromov.match(G, H))
    assert ["c", "p"] in shown and ["unmatched", "of h: s"] in shown


def test_every_result_is_shown():
    plan = gromov.fused_gromov_wasserstein(G, H).plan
    results = [
        gromov.pairwise([G, H]),
        gromov.nearest(G, [G, H], 1),
        gromov.barycenter([G, H], 3),
        gromov.sliced_wasserstein(X, X + 1, gradients=True),
        gromov.sliced_pairwise([X, X + 1]),
        gromov.superpose(np.eye(20), X, X + 1),
        gromov.node_costs(G, H, plan),
        gromov.edit_distance(G, H),
    ]
    for result in results:
        assert parsed(result).find("strong").text == type(result).__name__ and rows(result)
    assert rows(results[0])[-1][1] == f"{results[0].distance[1, 0]:.4g}"


def test_a_stored_matrix_is_not_loaded(tmp_path):
    require_extra("zarr")
    result = gromov.pairwise([G, H], out=tmp_path / "run.zarr")
    assert rows(result)[:2] == [["store", "run.zarr"], ["matrices", "2 × 2"]]
    assert "distance" not in vars(result)


@pytest.mark.parametrize("text", ["<b>bold</b>", 'a "&amp;" b', "\x1b\ud800"])
def test_users_text_stays_text(text):
    features = require_extra("pandas").DataFrame([[1.0]], columns=np.array([text[:1]], object))
    graph = Graph([[0]], labels=[text[:-1]], features=features, name=text, node_names=[text])
    expected = text if text.isprintable() else ascii(text)[1:-1]
    for thing in (graph, Dataset([graph], targets=[text]), gromov.match(graph, graph)):
        assert any(expected in row for row in rows(thing)) and parsed(thing).find(".//b") is None


def test_huge_inputs_give_a_short_page():
    size = 300_000
    ends = np.column_stack([np.arange(size - 1), np.arange(1, size)])
    path = Graph.from_edges(ends, labels=np.arange(size), name="n" * size)
    plan = scipy.sparse.csr_array(scipy.sparse.identity(size))
    wide = np.broadcast_to(1.0, (size, size))
    things = [
        path,
        Graph([[0]], features=np.zeros((1, size))),
        Dataset([path] * 1000, targets=range(1000)),
        gromov.Result(cost=0, distance=0, plan=plan, converged=True, iterations=1),
        gromov.PairwiseResult(cost=wide, distance=wide, converged=wide),
    ]
    for thing in things:
        page = thing._repr_html_()
        assert len(page) < 8000 and re.search("(300|1),000", page)
