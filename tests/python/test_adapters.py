"""Graphs from other libraries, and what is said when one is passed as it is."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from conftest import require_extra

import gromov
from gromov import Graph

ARCS = np.array([[0.0, 2, 0], [0, 0, 5], [0, 0, 0]])


def test_rdkit_attributes_are_named_as_in_read(tmp_path):
    acetate = require_extra("rdkit.Chem").MolFromSmiles("CC(=O)[O-]")
    (tmp_path / "acetate.smi").write_text("CC(=O)[O-]\n")
    for options in [
        {"labels": ["element", "charge", "aromatic", "hydrogens"]},
        {"labels": ["charge"], "features": ["hydrogens", "charge"], "weights": "atomic_number"},
    ]:
        found = Graph.from_rdkit(acetate, **options)
        [expected] = gromov.read(tmp_path / "acetate.smi", **options)
        for part in ("labels", "features", "weights"):
            np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))
    assert Graph.from_rdkit(acetate, labels=[*"wxyz"]).labels.tolist() == [*"wxyz"]
    for labels in ["elment", ["element", "charge", "aromatic", "hydrogen"]]:
        with pytest.raises(ValueError, match=r"atoms have no attribute '(elment|hydrogen)'"):
            Graph.from_rdkit(acetate, labels=labels)


@pytest.mark.parametrize(
    "layout", ["array", "torch_sparse", "to_dense", "to_sparse", "to_sparse_csr"]
)
@pytest.mark.parametrize("name", ["adj_t", "adj"])
@pytest.mark.filterwarnings("ignore:Sparse CSR")
def test_a_pyg_adjacency_matrix_gives_the_edges(name, layout):
    matrix = dense = ARCS.T if name == "adj_t" else ARCS
    if layout == "torch_sparse":
        matrix = SimpleNamespace(coo=lambda: (*dense.nonzero(), dense[dense != 0]))
    elif layout != "array":
        matrix = getattr(require_extra("torch").tensor(dense).contiguous(), layout)()
    data = SimpleNamespace(edge_index=None, num_nodes=3, pos=np.eye(3), **{name: matrix})
    np.testing.assert_array_equal(Graph.from_pyg(data).adjacency.toarray(), ARCS != 0)
    np.testing.assert_array_equal(Graph.from_pyg(data, length=name).adjacency.toarray(), ARCS)


def test_another_librarys_graph_is_named_with_its_library():
    path = nx.path_graph(3)
    with pytest.raises(TypeError, match=r"not networkx\.Graph; .*Graph\.from_networkx"):
        gromov.gromov_wasserstein(path, path)
    with pytest.raises(TypeError, match=r"sequence of graphs, not networkx\.Graph"):
        gromov.pairwise(path)
    with pytest.raises(TypeError, match=r"NetworkX graph, not gromov\.Graph"):
        Graph.from_networkx(Graph([[0]]))


def test_a_dataset_lists_its_names_once_for_all_look_ups(monkeypatch):
    dataset = gromov.Dataset(Graph([[0]], name=name) for name in ["a", None, "b", "a"])
    assert dataset["a"] is dataset[0]
    monkeypatch.delattr(gromov.Dataset, "names")
    assert dataset["b"] is dataset[2] and dataset["1"] is dataset[1]
    with pytest.raises(KeyError, match="c"):
        dataset["c"]
