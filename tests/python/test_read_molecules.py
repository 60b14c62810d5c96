"""XYZ, SMILES, SDF and MOL2 as the programs of the field write them."""

import numpy as np
import pytest
from conftest import require_extra

import gromov
from gromov import Graph

Chem = require_extra("rdkit.Chem")

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def read(tmp_path):
    def read_text(name, text, **options):
        (tmp_path / name).write_text(text)
        return gromov.read(tmp_path / name, **options)

    return read_text


def stereo(graph):
    return "".join(code.replace("none", "-") for code in graph.labels[:, 6])


FLUORIDES = {
    "velocities first": "2\nProperties=species:S:1:velo:R:3:pos:R:3\n"
    "H 0 0 0 0 0 0\nF 0.1 0 0 0.92 0 0\n",
    "species last": '2\nLattice="9 0 0 0 9 0 0 0 9" properties = "pos:R:3:species:S:1"\n'
    "0 0 0 H\n0.92 0 0 F\n",
    "only Z": "2\nProperties=id:I:1:Z:I:1:pos:R:3\n7 1 0 0 0\n8 9 0.92 0 0\n",
    "atomic numbers": "2\n\n1 0 0 0\n9 0.92 0 0\n",
    "atomic numbers below a word": "2 atoms\nHF\n1 0 0 0\n9 0.92 0 0\n",
    "nuclear charges": "2\n\nH 1.0 0 0 0\nF 9.0 0.92 0 0\n",
    "frozen or free": "2\n\nH -1 0.0 0.0 0.0\nF 0 0.92 0.0 0.0\n",
    "partial charges": "2\n\nH 0 0 0 0.4\nF 0.92 0 0 -0.4\n",
    "numbered symbols": "2 atoms\nHF\nH1 0 0 0\nF2 9.2D-1 0 0\nVEC1 9 0 0\n",
    "QM9": "2\ngdb 1\t157.7\nH\t0.\t0.\t0.\t0.4\nF\t9.2*^-1\t0.\t0.\t-0.4\n"
    "4138.3\nF\tF\nInChI=1S/FH/h1H\tInChI=1S/FH/h1H\n",
    "Tinker": "2 acid\n1 H 0 0 0 1 2\n2 F 0.92 0 0 2 1\n",
    "Tinker without a title": "  2\n  1 HA 0 0 0 1 2\n  2 F 0.92 0 0 2 1\n",
    "Tinker with a box": "2\n9.0 9.0 9.0 90 90 90\n1 HG 0 0 0 1 2\n2 F 0.92 0 0 2 1\n",
}


@pytest.mark.parametrize("layout", FLUORIDES)
def test_one_molecule_in_every_layout_of_xyz(read, layout):
    frames = read("m.xyz", FLUORIDES[layout] * 2)
    assert [graph.labels.tolist() for graph in frames] == [["H", "F"]] * 2
    assert [graph.points.tolist() for graph in frames] == [[[0, 0, 0], [0.92, 0, 0]]] * 2


def test_the_names_of_tinker_are_types(read):
    rows = ["CA 0 0 0 1 2", "CL 1 0 0 2 1", "NA 2 0 0 3 1", "NA 3 0 0 4", "Ca+ 4 0 0 5"]
    text = "5 mix\n" + "".join(f"{k} {row}\n" for k, row in enumerate(rows, 1))
    assert read("m.xyz", text)[0].labels.tolist() == ["C", "Cl", "N", "Na", "Ca"]


def test_what_is_no_atom_in_xyz(read):
    assert len(read("named.xyz", "1 a 0.5 0 0\n2 b 1.5 0 0\n")[0]) == 2
    assert read("lammps.xyz", "1\nAtoms. Timestep: 0\n2 0 0 0\n")[0].labels.tolist() == [2]
    for text, cause in [
        ("1\nProperties=species:S:1:velo:R:3\nH 0 0 0\n", "line 2 lack pos:R:3"),
        ("1\nProperties=species:S:1:q:R:1:pos:R:3\nH 0 0 0\n", "line 3 has 4 columns"),
        ("1\n\n1 0 0 0\n1 0 0 1\n", "line 4 should hold a count"),
        ("2\n0 0 0\n0 0 1\n", "starts with a count"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read("m.xyz", text)


@pytest.mark.parametrize("seed", range(10))
def test_extended_xyz_is_read_back(read, seed):
    rng, table = np.random.default_rng(seed), Chem.GetPeriodicTable()
    size = int(rng.integers(1, 9))
    columns = {
        "species:S:1": [[table.GetElementSymbol(int(z))] for z in rng.integers(1, 100, size)],
        "pos:R:3": (rng.normal(size=(size, 3)) * 10.0 ** rng.integers(-9, 9)).tolist(),
        "forces:R:3": rng.normal(size=(size, 3)).tolist(),
    }
    order = rng.permutation([*columns]).tolist()
    rows = [" ".join(str(cell) for key in order for cell in columns[key][k]) for k in range(size)]
    text = "\n".join([str(size), f'pbc="F F F" Properties={":".join(order)} energy=-1.5', *rows])
    dataset = read("m.extxyz", text, features="forces", target="energy")
    found = [dataset[0].labels[:, None], dataset[0].points, dataset[0].features]
    assert [each.tolist() for each in found] == [*columns.values()]
    assert dataset.targets.tolist() == [-1.5]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("m.smi", "{} a\n{} b\n"),
        ("m.cxsmiles", "{}\ta\t1\n{}\tb\t2\n"),
        ("m.smi", "SMILES Name\n{} a\n{} b\n"),
        ("m.smi", "smiles id y\n{} a 1\n{} b 2\n"),
        ("m.csv", 'name,smiles\na,"{}"\nb,{}\n'),
    ],
)
def test_the_extensions_of_cxsmiles_apply(read, name, layout):
    dataset = read(name, layout.format("CC=CC=CC |c:1,t:3|", "CC |^1:0|"), preset="chemistry")
    assert dataset.names == ["a", "b"]
    assert stereo(dataset[0]) == "-ZZEE-" and dataset[1].labels[:, 3].tolist() == [2, 3]


@pytest.mark.parametrize(
    "names", [["smiles", "C", "N"], ["C", "isomeric_smiles", "N"], ["my SMILES", "C", "N"]]
)
def test_a_line_that_starts_with_a_smiles_is_no_header(read, names):
    text = "CCO {}\nCCN {}\nCCC {}\n".format(*names)
    dataset = read("m.smi", text)
    assert dataset.names == names
    assert ["".join(graph.labels[:, 0]) for graph in dataset] == ["CCO", "CCN", "CCC"]


def test_a_header_that_may_be_a_molecule(read):
    assert len(read("m.smi", "NSC,smiles\n1,CCO\n2,CCN\n")) == 2
    text = "CCO,smiles\nCCN,C\nCCC,N\n"
    with pytest.raises(ValueError, match="header may be a molecule CCO named 'smiles'"):
        read("m.csv", text)
    assert (len(read("m.csv", text, format="smiles")), len(read("m.csv", text, header=1))) == (3, 2)


def test_a_record_without_atoms_is_named(read):
    blocks = [Chem.MolToMolBlock(Chem.MolFromSmiles(text)) for text in ("CC", "")]
    with pytest.raises(ValueError, match=r"molecule 2 \(void\): it has no atoms"):
        read("m.sdf", "$$$$\nvoid".join(blocks))
    with pytest.raises(ValueError, match="the molecule has no atoms"):
        Graph.from_rdkit(Chem.Mol())


@pytest.mark.parametrize(
    ("smiles", "codes"),
    [
        ("[H]/N=C(/C)CC", "ZZ---"),
        (r"[H]/N=C(\C)CC", "EE---"),
        ("C/C=C(/[H])C=N/C", "-ZZ---"),
        ("C/C=C(/[H])C([H])=C(/[H])C", "-ZZ---"),
        ("[2H]/C=C/C", "---"),
    ],
)
def test_removing_hydrogens_neither_loses_nor_invents_stereochemistry(read, smiles, codes):
    whole = Chem.SmilesParserParams()
    whole.removeHs = False
    molecule = Chem.MolFromSmiles(smiles, whole)
    graphs = [
        Graph.from_smiles(smiles),
        Graph.from_rdkit(molecule, preset="chemistry"),
        *read("m.smi", smiles, preset="chemistry"),
        *read("m.sdf", Chem.MolToMolBlock(molecule), preset="chemistry"),
    ]
    assert [*map(stereo, graphs)] == [codes] * 4


def test_an_open_double_bond_between_two_others_stays_open():
    assert stereo(Graph.from_smiles("CC=CC=CC=CC |t:1,5|")) == "-EE--EE-"


def mol2(kinds, bonds, points=None, name="m"):
    """Each bond is two atoms, counted from 1, and a type."""
    points = np.zeros((len(kinds), 3)) if points is None else points
    lines = ["# made for a test", "@<TRIPOS>MOLECULE", name, f"{len(kinds)} {len(bonds)}"]
    lines += ["SMALL", "NO_CHARGES", "", "@<TRIPOS>ATOM"]
    for k, (kind, (x, y, z)) in enumerate(zip(kinds, points, strict=True), 1):
        lines.append(f"{k} A{k} {x} {y} {z} {kind} 1 LIG 0.0")
    lines += ["@<TRIPOS>BOND", *(f"{k} {bond}" for k, bond in enumerate(bonds, 1))]
    return "\n".join([*lines, ""])


def mol2_of(molecule, name):
    """With aromatic bonds and without formal charges, as most programs write it."""
    kinds = [a.GetSymbol() + ".ar" * a.GetIsAromatic() for a in molecule.GetAtoms()]
    bonds = [
        f"{bond.GetBeginAtomIdx() + 1} {bond.GetEndAtomIdx() + 1} "
        + ("ar" if bond.GetIsAromatic() else f"{bond.GetBondTypeAsDouble():.0f}")
        for bond in molecule.GetBonds()
    ]
    return mol2(kinds, bonds, molecule.GetConformer().GetPositions(), name)


@pytest.mark.parametrize("seed", range(3))
def test_mol2_gives_the_graphs_that_smiles_does(read, seed):
    names = [
        *["C[C@H]([NH3+])C(=O)[O-]", r"C/C=C\Cl", "Cn1cnc2c1c(=O)n(C)c(=O)n2C", "c1cc[nH+]cc1"],
        *["O=c1cc[nH]c(=O)[nH]1", "[O-]c1ccccc1[N+](=O)[O-]", "COP(=O)([O-])[O-]", "Brc1ccsc1"],
        *["CN=[N+]=[N-]", "[O-][n+]1ccccc1", "Nc1ncnc2c1nc[nH]2", "CS(=O)(=O)N", "C[N+]#[C-]"],
    ]
    rng, text = np.random.default_rng(seed), ""
    for name in names:
        molecule = Chem.AddHs(Chem.MolFromSmiles(name))
        require_extra("rdkit.Chem.AllChem").EmbedMolecule(molecule, randomSeed=seed + 1)
        order = rng.permutation(molecule.GetNumAtoms()).tolist()
        text += mol2_of(Chem.RenumberAtoms(molecule, order), name)
    dataset = read("m.mol2", text, preset="chemistry")
    assert dataset.names == names
    for graph in dataset:
        assert gromov.fused_gromov_wasserstein(graph, Graph.from_smiles(graph.name)).cost == 0


@pytest.mark.parametrize(
    ("smiles", "kinds", "bonds"),
    [
        ("CC(=O)[O-]", "C.3 C.2 O.co2 O.co2", "1 2 1, 2 3 ar, 2 4 ar"),
        ("CC(=O)[O-]", "C.3 C.2 O.co2 O.co2", "1 2 1, 2 3 1, 2 4 1"),
        ("CP(=O)([O-])[O-]", "C.3 P.3 O.co2 O.co2 O.co2", "1 2 1, 2 3 ar, 2 4 ar, 2 5 ar"),
        ("CC(N)=[NH2+]", "C.3 C.cat N.pl3 N.pl3", "1 2 1, 2 3 ar, 2 4 ar"),
        ("C[N+](=O)[O-]", "C.3 N.pl3 O.2 O.2", "1 2 1, 2 3 2, 2 4 2"),
        ("C[NH3+]", "C.3 N.4", "1 2 1"),
        ("NC=O", "N.am C.2 O.2 LP", "1 2 am, 2 3 2, 3 4 1, 1 3 nc"),
        ("c1cc[nH]c1", "C.ar C.ar C.ar C.ar N.ar", "1 2 ar, 2 3 ar, 3 4 ar, 4 5 ar, 5 1 ar"),
        ("ClCO", "cl c3 oh ho", "1 2 1, 2 3 1, 3 4 1"),
        ("*C", "Du CT", "1 2 1"),
    ],
)
def test_the_types_of_mol2_give_charges_and_hydrogens(read, smiles, kinds, bonds):
    (graph,) = read("m.mol2", mol2(kinds.split(), bonds.split(", ")), preset="chemistry")
    assert gromov.fused_gromov_wasserstein(graph, Graph.from_smiles(smiles)).cost == 0


def test_stated_charges_and_faults_of_mol2(read):
    text = mol2(["C.3", "S.3"], ["1 2 1"], name="thiol")
    charged = text + "@<TRIPOS>UNITY_ATOM_ATTR\n2 1\ncharge -1\n"
    assert read("m.mol2", charged, labels="charge")[0].labels.tolist() == [0, -1]
    for old, new, cause in [
        ("\n2 1\n", "\n3 1\n", r"molecule 1 \(thiol\): it announces 3 atoms, but has 2"),
        ("1 1 2 1", "1 1 3 1", "'1 1 3 1' is no id, two atoms and type of a bond"),
        ("S.3", "Q.3", "'Q' is an unknown element"),
        ("MOLECULE", "", "no line @<TRIPOS>MOLECULE"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read("m.mol2", text.replace(old, new))
