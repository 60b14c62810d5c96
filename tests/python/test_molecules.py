"""The preset for molecules: what it tells apart, and what it takes for the same."""

import numpy as np
import pytest
from conftest import require_extra

import gromov
from gromov import Graph

Chem = require_extra("rdkit.Chem")

PROPRANOLOL = "CC(C)NCC(O)COc1cccc2ccccc12"
STEREO = [
    "C[C@H](N)C(=O)O",
    r"C/C=C\[C@@H](O)/C=C/Cl",
    "C[C@H]1CC[C@@H](C)CC1",
    "C[S@](=O)c1ccccc1",
    "C[C@]12CC[C@H]3[C@@H](CCc4cc(O)ccc34)[C@@H]1CC[C@@H]2O",
]


def distance(g, h):
    graphs = (Graph.from_smiles(each) if isinstance(each, str) else each for each in (g, h))
    return gromov.fused_gromov_wasserstein(*graphs).distance


def read_text(path, text, **options):
    path.write_text(text)
    return gromov.read(path, **options)


def test_the_labels_of_each_atom():
    graph = Graph.from_smiles("[NH3+][C@@H](C)c1cccs1")
    assert graph.name == "[NH3+][C@@H](C)c1cccs1"
    assert graph.node_names[:3] == ("N1", "C2", "C3")
    assert graph.labels[[0, 1, 7]].tolist() == [
        ["N", 1, 0, 3, 1, 0, "none", "NH3D1+1(CH1D3)"],
        ["C", 0, 0, 1, 3, 0, "S", "CH1D3(CH3D1 NH3D1+1 cH0D3R)"],
        ["S", 0, 1, 0, 2, 1, "none", "sH0D2R(cH0D3R cH1D2R)"],
    ]


def test_the_environment_is_one_weisfeiler_lehman_round():
    graphs = [Graph.from_smiles(text) for text in [PROPRANOLOL, *STEREO, "C[N+](=O)[O-]"]]
    plain = [graph._replace(labels=graph.labels[:, :6]) for graph in graphs]
    colours = [c for graph in gromov.weisfeiler_lehman(plain, 1) for c in graph.labels[:, 1]]
    environments = [each for graph in graphs for each in graph.labels[:, 7]]
    pairs = set(zip(colours, environments, strict=True))
    assert len(pairs) == len(set(colours)) == len(set(environments)) > 20


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("c1ccccc1", "C1CCCCC1"),
        ("CCO", "CC=O"),
        ("CC(=O)O", "CC(=O)[O-]"),
        ("C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O"),
        ("C[C@H](N)C(=O)O", "CC(N)C(=O)O"),
        ("C/C=C/C", r"C/C=C\C"),
        ("C[C@H]1CC[C@@H](C)CC1", "C[C@H]1CC[C@H](C)CC1"),
    ],
)
def test_the_preset_tells_apart_what_elements_do_not(a, b):
    assert distance(Graph.from_smiles(a, preset=None), Graph.from_smiles(b, preset=None)) == 0
    assert distance(a, b) > 0.1


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("c1ccccc1", "C1=CC=CC=C1"),
        ("[H]OC([H])([H])[2H]", "CO"),
        ("C[C@H](N)C(=O)O", "N[C@@H](C)C(=O)O"),
        ("C[C@H](C)O", "CC(C)O"),
        (r"C1/C=C\CCC1", "C1C=CCCC1"),
        ("[H]/C(C)=C/C", r"C/C=C\C"),
    ],
)
def test_spellings_of_one_molecule_are_equal(a, b):
    assert distance(a, b) == 0


@pytest.mark.parametrize("smiles", STEREO)
def test_stereo_labels_survive_every_order_and_format(smiles, tmp_path):
    expected, molecule = Graph.from_smiles(smiles), Chem.MolFromSmiles(smiles)
    assert set(expected.labels[:, 6]) > {"none"}
    solid = Chem.AddHs(molecule)
    require_extra("rdkit.Chem.AllChem").EmbedMolecule(solid, randomSeed=1)
    blocks = [Chem.MolToMolBlock(molecule), Chem.MolToMolBlock(solid)]
    order = np.random.default_rng(0).permutation(solid.GetNumAtoms()).tolist()
    molecules = [
        Chem.RenumberAtoms(solid, order),
        Chem.MolFromInchi(Chem.MolToInchi(molecule)),
        *map(Chem.MolFromMolBlock, blocks),
    ]
    graphs = [
        *map(Graph.from_smiles, Chem.MolToRandomSmilesVect(molecule, 8, randomSeed=1)),
        *(Graph.from_rdkit(each, preset="chemistry") for each in molecules),
        *read_text(tmp_path / "m.sdf", "$$$$\n".join(blocks), preset="chemistry"),
        *read_text(tmp_path / "m.smi", smiles, preset="chemistry"),
    ]
    assert [distance(expected, graph) for graph in graphs] == [0] * len(graphs)


def test_a_salt_is_its_largest_fragment(tmp_path):
    with pytest.warns(UserWarning, match="largest fragment") as caught:
        salt = Graph.from_smiles(f"Cl.{PROPRANOLOL}")
        ionic = Graph.from_smiles(PROPRANOLOL.replace("N", "[NH2+]") + ".[Cl-]")
    assert caught[0].filename == __file__
    assert salt.node_names[0] == "C2" and distance(PROPRANOLOL, salt) == 0
    assert (
        0 < distance(PROPRANOLOL, ionic) < distance(PROPRANOLOL, "CC(C)CCC(C)CCC1CCCC2CCCCC12") / 2
    )
    text = f"{PROPRANOLOL} base\n{PROPRANOLOL}.Cl salt\n"
    with pytest.warns(UserWarning, match="largest fragment of 1 molecule: salt"):
        assert distance(*read_text(tmp_path / "m.smi", text, preset="chemistry")) == 0
    assert [len(graph) for graph in gromov.read(tmp_path / "m.smi", preset=None)] == [19, 20]


@pytest.mark.filterwarnings("ignore:kept only")
@pytest.mark.parametrize(
    ("a", "b"), [("CCO", "CCN"), ("OCC", "COC"), ("C[C@H](N)O", "C[C@@H](N)O"), ("[Na+]", "[Cl-]")]
)
def test_fragments_of_one_size_are_chosen_whatever_their_order(a, b):
    assert distance(f"{a}.{b}", f"{b}.{a}") == 0


def test_from_rdkit_keeps_the_indices_and_leaves_the_molecule_alone():
    molecule = Chem.AddHs(Chem.MolFromSmiles("O.C[C@H](N)O"))
    before = molecule.ToBinary(Chem.PropertyPickleOptions.AllProps)
    with pytest.warns(UserWarning, match="largest fragment"):
        assert Graph.from_rdkit(molecule).node_names == (1, 2, 3, 4)
    assert len(Graph.from_rdkit(molecule, preset=None, labels="stereo")) == molecule.GetNumAtoms()
    assert molecule.ToBinary(Chem.PropertyPickleOptions.AllProps) == before


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "chemistry"},
        {"preset": "chemistry", "labels": ["element", "degree"], "weights": "atomic_number"},
        {"preset": "Chemistry", "structure": "euclidean"},
        {"length": "order", "structure": "adjacency", "labels": []},
    ],
)
def test_from_rdkit_takes_what_read_takes(options, tmp_path):
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("C/C=C/c1ccccc1"))
    [expected] = read_text(tmp_path / "m.mol", block, **options)
    found = Graph.from_rdkit(Chem.MolFromMolBlock(block), **options)
    for part in ("structure", "labels", "features", "weights"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))


def test_bad_input_is_named():
    for text, message in [("C1CC", "not valid SMILES"), ("", "not valid"), ("FF(F)F", "valence")]:
        with pytest.raises(ValueError, match=message):
            Graph.from_smiles(text)
    with pytest.raises(TypeError, match="SMILES string, not list"):
        Graph.from_smiles(["C"])
    with pytest.raises(TypeError, match="from_smiles"):
        Graph.from_rdkit("C")
    with pytest.raises(ValueError, match="preset must be one of chemistry, none, not 'chem'"):
        Graph.from_smiles("C", preset="chem")
    with pytest.raises(ValueError, match="needs a molecule with coordinates"):
        Graph.from_smiles("CC", structure="euclidean")


def test_bonds_are_labelled_by_their_type():
    assert sorted(set(Graph.from_smiles("N#CC(=O)c1ccccc1").edge_labels)) == [
        *("aromatic", "double", "single", "triple")
    ]
    assert Graph.from_smiles("CCO", edge_labels=[]).edge_labels is None
    assert distance("C", "CCO") > 0


@pytest.mark.parametrize(
    "smiles",
    [
        PROPRANOLOL,
        "c1ccc2[nH]cnc2c1",
        "O=c1cc[nH]c(=O)[nH]1",
        "O=c1ccc2ccccc2o1",
        "C1CC1C#N",
        "C[N+](=O)[O-]",
        "CS(=O)(=O)N",
        "C",
    ],
)
def test_valences_give_back_a_molecule_from_its_own_average(smiles):
    graph = Graph.from_smiles(smiles)
    found = gromov.recover_edges(gromov.barycenter([graph]).graph, valences="chemistry")
    assert found.name == Chem.CanonSmiles(smiles)
    assert distance(found, graph) < 1e-9


@pytest.mark.filterwarnings("ignore:kept only")
def test_midpoints_are_valid_molecules_with_few_rings(data_dir):
    path = data_dir / "molecules" / "esol.csv"
    graphs, rings = gromov.read(path, preset="chemistry")[:40], []
    for pair in zip(graphs[::2], graphs[1::2], strict=True):
        found = gromov.recover_edges(gromov.barycenter(pair).graph, valences="chemistry")
        molecule = Chem.MolFromSmiles(found.name)
        assert (molecule.GetNumAtoms(), molecule.GetNumBonds()) == (len(found), len(found.edges))
        assert sorted(Graph.from_smiles(found.name).edge_labels) == sorted(found.edge_labels)
        rings.append([len(graph.edges) - len(graph) + 1 for graph in (found, *pair)])
    assert 0.3 < np.mean(rings, axis=0)[0] / np.mean(np.array(rings)[:, 1:]) < 1.5


def test_an_average_without_bonds_gets_single_ones():
    parents = [Graph.from_smiles("C"), Graph.from_smiles("C=CC=CCC")]
    average = gromov.barycenter(parents, 4, graph_weights=[0.9, 0.1]).graph
    assert len(average.edge_labels) == 0
    found = gromov.recover_edges(average, valences="chemistry")
    assert set(found.edge_labels) == {"single"} and distance(found, parents[1]) > 0


def test_valences_as_numbers():
    star = Graph.from_edges([(0, k) for k in range(1, 6)], labels=list("abbbbb"))
    for valences in ({"a": 2, "b": 2}, [2] * 6):
        found = gromov.recover_edges(star, valences=valences)
        assert np.bincount(found.edges.ravel()).max() == 2 and len(found.edges) >= 5
    assert len(gromov.recover_edges(star, valences=[0] * 6).edges) == 0
    for valences, message in [
        ({"a": 2}, "no entry for the label 'b'"),
        ([1, 2], "2 entries for 6 nodes"),
        ("chemistry", "needs elements as labels, not 'a'"),
        ("organic", "numbers or 'chemistry'"),
    ]:
        with pytest.raises(ValueError, match=message):
            gromov.recover_edges(star, valences=valences)
    with pytest.raises(ValueError, match="up to 500"):
        gromov.recover_edges(Graph.from_edges([], size=501), valences=[1] * 501)


def test_a_cluster_of_one_atom_fits_molecules_with_bonds():
    graphs = [*map(Graph.from_smiles, ["C", "CCO", "c1ccccc1"])]
    assert sorted(gromov.GraphKMeans(3).fit(graphs).predict(graphs)) == [0, 1, 2]
    assert np.isfinite(gromov.GraphEmbedding().fit_transform(graphs)).all()


def test_mistakes_with_attributes_are_named():
    with pytest.raises(ValueError, match="no attribute 'bond_type'"):
        Graph.from_smiles("CCO", edge_labels=["bond_type"])
    with pytest.raises(ValueError, match="needs a sanitised molecule"):
        Graph.from_rdkit(Chem.MolFromSmiles("CCO", sanitize=False), preset=None, labels="hydrogens")
