"""The formats that a library reads: PDB, mmCIF, STL, XYZ, .npz and .xlsx."""

import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from conftest import require_extra

import gromov


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(name, text, **options):
    Path(name).write_text(text)
    return gromov.read(name, **options)


def atom(name, residue, number, x, *, chain="A", location=" ", occupancy=1.0, kind="ATOM"):
    return (
        f"{kind:6}    1  {name:3}{location}{residue:>3} {chain}{number:>5}   {x:8.3f}"
        f"   0.000   0.000{occupancy:6.2f} 10.00           {name[0]}\n"
    )


PROTEIN = "".join(
    [
        atom("N", "GLY", "1 ", 0),
        atom("CA", "GLY", "1 ", 1),
        atom("CA", "SER", "2 ", 4, location="A", occupancy=0.3),
        atom("CA", "SER", "2 ", 5, location="B", occupancy=0.7),
        atom("CA", "MSE", "2A", 8, kind="HETATM"),
        atom("CA", "ALA", "1 ", 20, chain="B"),
        atom("CA", "CA", "9 ", 30, chain="B", kind="HETATM"),
        atom("O", "HOH", "10 ", 40, chain="B", kind="HETATM"),
    ]
)


def test_pdb_and_mmcif():
    gemmi = require_extra("gemmi")
    from_pdb = read("p.pdb", PROTEIN)
    structure = gemmi.read_pdb_string(PROTEIN)
    structure.setup_entities()
    for dataset in (from_pdb, read("p.cif", structure.make_mmcif_document().as_string())):
        (g,) = dataset
        assert list(g.node_names) == ["A:1", "A:2", "A:2A", "B:1"]
        assert g.points[:, 0].tolist() == [1, 5, 8, 20]
        assert g.labels.tolist() == ["GLY", "SER", "MSE", "ALA"]
        assert "likeliest location of 1 residue; left out CA, HOH" in dataset._notes[0]


def test_each_model_is_a_graph():
    require_extra("gemmi")
    models = [f"MODEL        {k}\n{atom('CA', 'GLY', '1 ', k)}ENDMDL\n" for k in (1, 2)]
    dataset = read("nmr.pdb", "".join(models))
    assert dataset.names == ["nmr_1", "nmr_2"] and dataset[1].points[0, 0] == 2


def test_a_residue_without_its_central_atom_is_named():
    require_extra("gemmi")
    with pytest.warns(UserWarning, match="left out A:2, for lack"):
        read("p.pdb", atom("CA", "GLY", "1 ", 0) + atom("N", "ALA", "2 ", 1))


def test_stl_is_the_mesh_that_obj_is():
    box = require_extra("trimesh").creation.box([1, 2, 3])
    box.export("box.obj")
    box.export("binary.stl")
    box.export("text.stl", file_type="stl_ascii")
    expected, *others = gromov.read(["box.obj", "binary.stl", "text.stl"])
    for g in others:
        order = [g.points.tolist().index(point) for point in expected.points.tolist()]
        assert g.structure[np.ix_(order, order)] == pytest.approx(expected.structure)
    for name in ("binary.stl", "text.stl"):
        Path(name).write_bytes(Path(name).read_bytes()[:-70])
        with pytest.raises(ValueError, match=r"announces 12 triangles|cut short"):
            gromov.read(name)


def test_a_mesh_keeps_its_coordinates_and_has_areas():
    points = [[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0], [2, 0, 3]]
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in points) + "f 1 2 3 4\nf 2 3 5\n"
    (g,) = read("m.obj", text, weights="area")
    assert g.weights == pytest.approx(np.array([2, 2.5, 3.5, 1, 1.5]) / 10.5)
    gromov.write([g], "m.graphml")
    gromov.write([g], "m.zip")
    for again in (g, pickle.loads(pickle.dumps(g)), *gromov.read(["m.graphml", "m.zip"])):
        assert again.points.tolist() == points and (again.structure == g.structure).all()
    kept = gromov.sample(g, 4)
    assert (kept.structure == g.structure[np.ix_(kept.node_names, kept.node_names)]).all()


def test_xyz_of_atoms_and_of_points():
    require_extra("rdkit")
    frame = "2\n\nO 0 0 0 0.1\nCL 3e0 4 0 0.2\n"
    first, second = read("m.xyz", frame + frame.replace("4", "0"))
    assert list(first.node_names) == ["O1", "Cl2"] and first.labels.tolist() == ["O", "Cl"]
    assert (first.structure[0, 1], second.structure[0, 1]) == (5, 3)
    (scan,) = read("scan.xyz", "0 0 0 255 0 0\n3 4 0 0 255 0\n")
    assert scan.points.tolist() == [[0, 0, 0], [3, 4, 0]]
    assert gromov.read("scan.xyz", format="points")[0].points.shape == (2, 6)


@pytest.mark.parametrize(
    ("name", "text", "needs", "message"),
    [
        ("p.pdb", "", "gemmi", "no atoms|no residues"),
        ("p.pdb", atom("O", "HOH", "1 ", 0, kind="HETATM"), "gemmi", "no residues .* only HOH"),
        ("p.pdb", atom("CA", "GLY", "1 ", 0) * 2, "gemmi", "two residues are numbered A:1"),
        ("p.pdb", " ".join(PROTEIN.split("\n")[1].split()), "gemmi", "line 1 lacks three numbers"),
        ("p.cif", "data_x\n_cell_length_a 1\n", "gemmi", "no atoms of a macromolecule"),
        ("p.cif", "x,y\n", "gemmi", "cannot be read as mmCIF"),
        ("m.xyz", "3\n\nO 0 0 0\n", "rdkit", "announces 3 atoms, but 1 follow"),
        ("m.xyz", "1\n\nQq 0 0 0\n", "rdkit", "unknown element"),
        ("a.npz", "1,2", "numpy", "not an archive"),
        ("a.xlsx", "1,2", "openpyxl", r"a\.xlsx: it cannot be read as \.xlsx"),
    ],
)
def test_bad_files(name, text, needs, message):
    require_extra(needs)
    with pytest.raises(ValueError, match=message):
        read(name, text)


def test_npz():
    x, y = np.random.default_rng(0).normal(size=(2, 5, 3))
    np.savez_compressed("clouds.npz", x=x, y=y)
    clouds = gromov.read("clouds.npz")
    assert clouds.names == ["clouds/x", "clouds/y"] and (clouds[1].points == y).all()
    scipy.sparse.save_npz("ring.npz", nx.to_scipy_sparse_array(nx.cycle_graph(6)))
    assert gromov.read("ring.npz")[0].structure[0].tolist() == [0, 1, 2, 3, 2, 1]
    np.savez("mixed.npz", x=x, classes=np.arange(5))
    with pytest.raises(ValueError, match="its array 'classes': it is no matrix"):
        gromov.read("mixed.npz")


def workbook(name, **sheets):
    book = require_extra("openpyxl").Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)


def test_xlsx():
    workbook("cloud.xlsx", a=[["Scan"], [], ["name", "x", "y"], ["p, q", 0, 0.1], ["r", 3, 4.1]])
    (g,) = gromov.read("cloud.xlsx", encoding="utf-16")
    assert g.name == "cloud" and list(g.node_names) == ["p, q", "r"]
    assert g.points.tolist() == [[0, 0.1], [3, 4.1]]
    nodes = [["id", "kind"], ["a", 1], ["b", 2], ["c", 1]]
    workbook("net.xlsx", Nodes=nodes, Edges=[["source", "target"], ["a", "b"]])
    assert gromov.read("net.xlsx", labels="kind")[0].labels.tolist() == [1, 2, 1]


def test_a_workbook_beside_other_graphs_is_not_read():
    workbook("notes.xlsx", a=[["x", "y"], [0, 1]])
    assert gromov.read(".").names == ["notes"]
    Path("cloud.csv").write_text("x,y\n0,1\n")
    with pytest.warns(UserWarning, match="not taken as graphs: notes.xlsx"):
        assert gromov.read(".").names == ["cloud"]
