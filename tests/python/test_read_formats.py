import json
import shutil
import sys
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from conftest import require_extra
from scipy.spatial.distance import cdist

import gromov

WRITERS = {
    "g.graphml": nx.write_graphml,
    "g.GML": nx.write_gml,
    "g.graphml.gz": nx.write_graphml,
    "g.json": lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph))),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_network_files_agree_with_networkx(tmp_path, name, kind):
    graph = kind(grade="good")
    graph.add_nodes_from(
        (node, {"kind": node * 2, "mass": k + 0.5}) for k, node in enumerate("abçd")
    )
    graph.add_weighted_edges_from([*zip("abçdaa", "bçdaba", [5, 1, 2, 9, 3, 1], strict=True)])
    WRITERS[name](graph, tmp_path / name)
    data = gromov.read(
        tmp_path / name, labels="kind", features="mass", length="weight", target="grade"
    )
    assert np.array_equal(data[0].structure, nx.floyd_warshall_numpy(graph))
    assert list(data[0].node_names) == list("abçd")
    assert data[0].labels.tolist() == ["aa", "bb", "çç", "dd"]
    assert data[0].features.ravel().tolist() == [0.5, 1.5, 2.5, 3.5]
    assert (data.names, data.targets.tolist()) == (["g"], ["good"])
    (bare,) = gromov.read(tmp_path / name, directed=False)
    assert (bare.labels, bare.features, bare.structure.max()) == (None, None, 2)


def test_gml_without_labels_and_with_repeated_edges(tmp_path):
    (tmp_path / "g.gml").write_text(
        '# a graph [ comment\nCreator "Zoë"\ngraph\n'
        "[ node [ id 4 graphics [ x 1 ] ] node [ id 9 graphics [ x 2 ] ]\n"
        "edge [ source 4 target 9 ] edge [ source 9 target 4 ] ]\n",
        encoding="utf-8",
    )
    (graph,) = gromov.read(tmp_path / "g.gml", features="graphics.x")
    assert (list(graph.node_names), graph.features.tolist()) == ([4, 9], [[1], [2]])


def test_a_molecule_is_the_same_in_every_format(tmp_path):
    Chem = require_extra("rdkit.Chem")
    molecules = {"phenol": "Oc1ccccc1", "acetic acid": "CC(=O)O"}
    (tmp_path / "a.smi").write_text("".join(f"{s} {name}\n\n" for name, s in molecules.items()))
    (tmp_path / "a.csv").write_text(
        "Name;SMILES;logP\nphenol;Oc1ccccc1;1,5\nacetic acid;CC(=O)O;-2"
    )
    with Chem.SDWriter(str(tmp_path / "a.sdf")) as writer:
        for (name, smiles), value in zip(molecules.items(), ["1.5", "-2"], strict=True):
            molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
            molecule.SetProp("_Name", name)
            molecule.SetProp("logP", value)
            writer.write(molecule)
    for name in ("a.smi", "a.csv", "a.sdf"):
        data = gromov.read(tmp_path / name, target=None if name == "a.smi" else "logp")
        assert data.names == list(molecules)
        assert name == "a.smi" or data.targets.tolist() == [1.5, -2]
        assert list(data[1].node_names) == ["C1", "C2", "O3", "O4"]
        for graph, molecule in zip(data, map(Chem.MolFromSmiles, molecules.values()), strict=True):
            for each in (graph, gromov.Graph.from_rdkit(molecule)):
                assert np.array_equal(each.structure, Chem.GetDistanceMatrix(molecule))
                assert each.labels[:, 0].tolist() == [
                    atom.GetSymbol() for atom in molecule.GetAtoms()
                ]
    (tmp_path / "mac.sdf").write_bytes((tmp_path / "a.sdf").read_bytes().replace(b"\n", b"\r"))
    assert gromov.read(tmp_path / "mac.sdf").names == list(molecules)
    (tmp_path / "one.mol").write_text(Chem.MolToMolBlock(Chem.MolFromSmiles("CCN")))
    assert gromov.read(tmp_path / "one.mol")["one"].labels[:, 0].tolist() == ["C", "C", "N"]


def test_a_bad_molecule_is_named_and_left_out_only_on_request(tmp_path):
    require_extra("rdkit")
    (tmp_path / "m.csv").write_text("smiles,y\nCC,1\nC1CC,2\nC(C)(C)(C)(C)C,3\nCO,4\n")
    with pytest.raises(ValueError, match=r"m\.csv: line 3: 'C1CC'.*1 more"):
        gromov.read(tmp_path / "m.csv")
    with pytest.warns(UserWarning) as caught:
        data = gromov.read(tmp_path / "m.csv", target="y", skip_unreadable=True)
    assert "valence" in str(caught[1].message)
    assert (data.names, data.targets.tolist()) == (["m_1", "m_4"], [1, 4])


def test_a_missing_package_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit.Chem", None)
    (tmp_path / "a.smi").write_text("CC\n")
    with pytest.raises(ImportError, match="pip install rdkit"):
        gromov.read(tmp_path / "a.smi", skip_unreadable=True)


@pytest.mark.parametrize("suffix", ["off", "obj", "ply"])
def test_meshes(tmp_path, suffix):
    sphere = require_extra("trimesh").creation.icosphere(2)
    sphere.unmerge_vertices()
    sphere.export(tmp_path / f"s.{suffix}")
    assert gromov.read(tmp_path)[0].points == pytest.approx(sphere.vertices, abs=1e-7)
    (along,), (through,) = (
        gromov.read(tmp_path, sample=6, structure=s) for s in (None, "euclidean")
    )
    assert along.structure.max() == pytest.approx(np.pi, rel=0.08)
    assert through.structure.max() == pytest.approx(2, rel=1e-6)


SWC = "# two roots\n3 2 3 4 12 1 2\n1 1 0 0 0 2 -1\n2 2 3 4 0 1 1  # note\n\n7 2 9 9 9 1 -1\n"


def test_swc_needs_radii_only_when_they_are_used(tmp_path):
    (tmp_path / "n.swc").write_text("1 1 0 0 0 NA -1\n2 2 3 4 0 NA 1\n")
    assert gromov.read(tmp_path)[0].structure.max() == 5
    with pytest.raises(ValueError, match="node 1 has 'NA' as 'radius'"):
        gromov.read(tmp_path, features="radius")


def test_swc_with_several_roots(tmp_path):
    (tmp_path / "n.SWC").write_text(SWC)
    (neuron,) = gromov.read(tmp_path, unreachable=99, labels="type")
    assert neuron.structure[1].tolist() == [17, 0, 5, 99]
    assert (list(neuron.node_names), neuron.labels.tolist()) == ([3, 1, 2, 7], [2, 1, 2, 2])
    assert gromov.read(tmp_path, structure="euclidean")[0].structure[1, 0] == 13


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.swc", b"1 1 0 0 0 1 5\n", "line 1: no point has the parent's id 5"),
        ("b.swc", b"1 1 0 0 0 1 -1\n1 1 0 0 0 1 -1\n", "line 2 repeats the id 1"),
        ("b.swc", "1 1".encode("utf-16"), "not UTF-8"),
        ("b.swc.gz", b"plain", "gzip"),
        ("b.graphml", b"<graphml><graph", "GraphML"),
        ("b.gml", b"graph [ node [", "GML"),
        ("b.json", b'{"a": 1}', "not a node-link graph"),
        ("b.off", b"OFF\n3 1 0\n0 0 0\n", "OFF"),
        ("b.sdf", b"title\n\n\nnonsense\n$$$$\n", "molecule 1 \\(title\\)"),
        (
            "b.mtx",
            b"%%MatrixMarket matrix coordinate real general\n9999999999 9999999999 0\n",
            "limit",
        ),
    ],
)
def test_an_unreadable_member_is_named(tmp_path, name, content, cause):
    require_extra("rdkit" if name == "b.sdf" else "numpy")
    (tmp_path / "a.swc").write_text(SWC)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        gromov.read(tmp_path)
    with pytest.warns(UserWarning, match=f"left out .*{name}"):
        assert gromov.read(tmp_path, skip_unreadable=True).names == ["a"]


@pytest.fixture
def classes(tmp_path):
    for name in ("tall/n10", "tall/n2", "flat/n1"):
        (tmp_path / "d" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "d" / f"{name}.swc").write_text(SWC)
    (tmp_path / "d" / "README.txt").write_text("About")
    return tmp_path / "d"


def test_targets_from_sub_folders(classes):
    archive = shutil.make_archive(classes.parent / "z", "zip", classes.parent, "d")
    for source in (classes, archive, [classes / "flat", classes / "tall"]):
        data = gromov.read(source)
        assert data.names == ["flat/n1", "tall/n2", "tall/n10"]
        assert data.targets.tolist() == ["flat", "tall", "tall"]
    assert gromov.read(classes / "tall").targets is None


def test_targets_from_a_table(classes):
    table = classes.parent / "t.csv"
    table.write_text(
        "Cells\nage;file;sex\n3;N10.swc;f\n1,5;d\\flat\\n1.swc;m\n2;tall/n2;f\n9;x;m\n"
    )
    assert gromov.read(classes, target_table=table, target="age").targets.tolist() == [1.5, 2, 3]
    with pytest.raises(ValueError, match=r"which column.*age, sex"):
        gromov.read(classes, target_table=table)
    (classes / "labels.csv").write_text("n1,7\nn2,8\nn10,9\n")
    assert gromov.read(classes).targets.tolist() == [7, 8, 9]
    (classes / "labels.csv").write_text("n1,7\nn2,8\n")
    with pytest.raises(ValueError, match="no target for tall/n10"):
        gromov.read(classes)


def test_accents_match_however_they_are_composed(tmp_path):
    (tmp_path / "Zoe\u0308.swc").write_text(SWC)
    (tmp_path / "labels.csv").write_text("file,class\nZo\xeb.swc,7\n", encoding="utf-8")
    assert gromov.read(tmp_path).targets.tolist() == [7]


def test_a_word_among_real_targets_is_mentioned(classes):
    (classes / "labels.csv").write_text("n1,0.5\nn2,<0.1\nn10,9\n")
    with pytest.warns(UserWarning, match="classes, as '<0.1' is no number"):
        assert gromov.read(classes).targets.tolist() == ["0.5", "<0.1", "9"]


def test_other_files_are_mentioned_and_names_are_distinct(classes):
    (classes / "notes.csv").write_text("a,b\nb,c\n")
    with pytest.warns(UserWarning, match=r"not taken as graphs: .*notes\.csv"):
        assert len(gromov.read(classes)) == 3
    assert gromov.read([classes / "flat/n1.swc"] * 2).names == ["n1", "n1#2"]


def data_object(**values):
    return SimpleNamespace(**{"edge_index": None, "num_nodes": 3} | values)


def test_pytorch_geometric_data():
    both_ways = np.array([[0, 1, 1, 2], [1, 0, 2, 1]])
    data = data_object(edge_index=both_ways, x=np.eye(3), w=np.array([[2], [2], [5], [5]]))
    graph = gromov.Graph.from_pyg(data, length="w")
    assert graph.structure[2].tolist() == [7, 5, 0]
    assert np.array_equal(graph.features, np.eye(3))
    assert not graph.to_networkx().is_directed()
    one_way = gromov.Graph.from_pyg(data_object(edge_index=both_ways[:, :3], x=np.arange(3)))
    assert one_way.to_networkx().is_directed()
    assert one_way.labels.tolist() == [0, 1, 2]
    cloud = gromov.Graph.from_pyg(data_object(pos=np.eye(3)))
    assert np.allclose(cloud.structure, cdist(np.eye(3), np.eye(3)))
    with pytest.raises(ValueError, match="batch"):
        gromov.Graph.from_pyg(data_object(num_graphs=2))
    with pytest.raises(TypeError, match="RDKit returns for bad input"):
        gromov.Graph.from_rdkit(None)


@pytest.mark.parametrize(("suffix", "options"), [("off", {}), ("ply", {"encoding": "ascii"})])
def test_a_mesh_that_is_cut_short_is_refused(tmp_path, suffix, options):
    path = tmp_path / f"box.{suffix}"
    require_extra("trimesh").creation.box().export(path, **options)
    assert len(gromov.read(path)[0]) == 8
    path.write_text("\n".join(path.read_text().strip().split("\n")[:-3]))
    with pytest.raises(ValueError, match="20 rows, but is cut short after 17"):
        gromov.read(path)


def test_materials_do_not_renumber_vertices(tmp_path):
    vertices = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 2 0\n"
    (tmp_path / "m.obj").write_text(f"{vertices}usemtl a\nf 1 2 3\nusemtl b\nf 1 3 4\n")
    (mesh,) = gromov.read(tmp_path)
    assert list(mesh.node_names) == [0, 1, 2, 3]
    assert mesh.structure[0] == pytest.approx([0, 1, 2**0.5, 2])


def test_smiles_names_and_special_hydrogens(tmp_path):
    require_extra("rdkit")
    (tmp_path / "m.smi").write_text("[H]/N=C(/C)N |$;;;;$| amidine\n[2H]CO\theavy one\t1.5\n")
    data = gromov.read(tmp_path)
    assert data.names == ["amidine", "heavy one"]
    assert ["".join(graph.labels[:, 0]) for graph in data] == ["NCCN", "CO"]


def test_a_broken_link_can_be_left_out(tmp_path):
    (tmp_path / "a.edges").write_text("1 2\n")
    (tmp_path / "b.edges").symlink_to("gone")
    with pytest.warns(UserWarning, match="left out .*b.edges: No such file"):
        assert gromov.read(tmp_path, skip_unreadable=True).names == ["a"]
