"""Graphs from other libraries, and what is said when one is passed as it is."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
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


def pyg_data(**values):
    return SimpleNamespace(**{"edge_index": None, "num_nodes": None} | values)


PATH = np.array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])
REAL = np.arange(5) < 3


@pytest.mark.parametrize("num_nodes", [3, 5])
def test_the_padding_of_to_dense_is_left_out(num_nodes):
    data = pyg_data(
        adj=np.pad(PATH, (0, 2)),
        mask=REAL,
        num_nodes=num_nodes,
        x=np.eye(5, 3),
        pos=np.pad(PATH, [(0, 2), (0, 0)]),
        mass=np.array([1, 1, 2]),
    )
    graph = Graph.from_pyg(data, weights="mass", edge_features="adj")
    assert graph.structure.tolist() == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
    assert graph.features.tolist() == np.eye(3).tolist() and graph.weights[2] == 0.5
    assert Graph.from_pyg(data, structure="euclidean").points.tolist() == PATH.tolist()
    assert Graph.from_pyg(data, labels=[*"abc??"]).labels.tolist() == [*"abc"]


def test_the_padding_of_pad_is_left_out():
    data = pyg_data(
        edge_index=np.array([[0, 1, 1, 2, 3], [1, 0, 2, 1, 3]]),
        num_nodes=5,
        km=np.array([2, 2, 5, 5, 0]),
        pad_node_mask=REAL,
        pad_edge_mask=np.arange(5) < 4,
    )
    assert Graph.from_pyg(data, length="km").structure[0].tolist() == [0, 2, 7]


@pytest.mark.parametrize("edges", [{"adj": PATH}, {"edge_index": np.array([[0], [1]])}])
def test_a_mask_that_chooses_nodes_is_no_padding(edges):
    assert len(Graph.from_pyg(pyg_data(**edges, num_nodes=3, mask=np.arange(3) < 2))) == 3


def test_the_faces_of_a_pyg_mesh_give_its_edges(tmp_path):
    pos = np.array([[0.0, 0, 0], [3, 0, 0], [0, 4, 0], [3, 0, 4]])
    face = np.array([[0, 1, 2], [0, 1, 3]])
    lines = [f"v {x} {y} {z}\n" for x, y, z in pos] + [f"f {a} {b} {c}\n" for a, b, c in face + 1]
    (tmp_path / "m.obj").write_text("".join(lines))
    data = pyg_data(pos=pos, face=face.T, num_nodes=4)
    mesh = Graph.from_pyg(data)
    assert mesh.structure[2, 3] == 9 and mesh.points.tolist() == pos.tolist()
    assert mesh.structure.tolist() == gromov.read(tmp_path / "m.obj")[0].structure.tolist()
    assert Graph.from_pyg(data, structure="euclidean").structure[2, 3] == pytest.approx(41**0.5)
    seam = pyg_data(pos=pos[face.ravel()], face=np.arange(6).reshape(2, 3).T, num_nodes=6)
    assert Graph.from_pyg(seam).structure[2].tolist() == [4, 5, 0, 4, 5, 9]
    assert (8 * Graph.from_pyg(seam).weights).tolist() == [1, 1, 2, 1, 1, 2]
    tetrahedron = Graph.from_pyg(pyg_data(face=np.arange(4)[:, None], num_nodes=4))
    assert tetrahedron.structure.tolist() == (1 - np.eye(4)).tolist()


@pytest.mark.parametrize("layout", ["scipy", "to_sparse", "to_sparse_csr", "to_sparse_csc"])
@pytest.mark.filterwarnings("ignore:Sparse CS")
def test_sparse_pyg_attributes_are_made_dense(layout):
    if layout == "scipy":
        x = scipy.sparse.csr_array(ARCS)
    else:
        x = getattr(require_extra("torch").tensor(ARCS, requires_grad=True), layout)()
    data = pyg_data(edge_index=np.array([[0], [1]]), num_nodes=3, x=x, other=x)
    for graph in (Graph.from_pyg(data), Graph.from_pyg(data, features="other")):
        assert graph.features.tolist() == ARCS.tolist()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"adj": np.stack([PATH, PATH])}, "adj must be square.*each graph of a batch"),
        ({"face": np.zeros((5, 3), int)}, "face must have 3 or 4 rows"),
        ({"face": np.array([[0], [1], [3]]), "pos": PATH}, "not among the 3 of pos"),
        ({"x": scipy.sparse.coo_array((3, 10**8))}, "x is sparse.*past the limit"),
    ],
)
def test_bad_pyg_data_is_refused(values, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_pyg(pyg_data(num_nodes=3, **values))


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
