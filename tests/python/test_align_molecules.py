"""Atom mappings, against brute force and against RDKit."""

import csv
from itertools import combinations, permutations

import numpy as np
import pytest
from conftest import require_extra
from interrupts import assert_ends_on_a_signal
from scipy.sparse.csgraph import connected_components

import gromov
from gromov import _core

ASPIRIN, SALICYLIC_ACID = "CC(=O)Oc1ccccc1C(=O)O", "OC(=O)c1ccccc1O"


@pytest.fixture
def chem(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return require_extra("rdkit.Chem")


def mapped(*smiles, **options):
    return gromov.align(*smiles, kind="molecule", **options)


def largest_piece(kept):
    """The bonds of the largest connected part of an adjacency matrix."""
    return int(np.bincount(connected_components(kept)[1], kept.sum(axis=1)).max()) // 2


def bonds_of(kinds):
    return [(u, v, kinds[u, v]) for u, v in combinations(range(len(kinds)), 2) if kinds[u, v]]


@pytest.mark.parametrize("seed", range(12))
def test_no_mapping_keeps_a_larger_connected_part(seed):
    rng = np.random.default_rng(seed)
    a, b = (own + own.T for own in np.triu(rng.choice([0, 0, 0, 1, 1, 2], (2, 5, 5)), 1))
    agreement = rng.choice([-1, 0, 1, 2], (5, 5))

    def kept(partners):
        is_paired = (partners >= 0) & (agreement[range(5), partners] >= 0)
        return (a > 0) & (a == b[np.ix_(partners, partners)]) & np.outer(is_paired, is_paired)

    partners, _, bonds, optimal = _core.common_part(
        bonds_of(a), bonds_of(b), agreement, start=[], root=-1
    )
    most = max(largest_piece(kept(np.array(order))) for order in permutations(range(5)))
    assert optimal and bonds == most == largest_piece(kept(np.array(partners)))


def test_ctrl_c_stops_the_search():
    rng = np.random.default_rng(0)
    a, b = map(bonds_of, 1 * (rng.random((2, 60, 60)) < 0.1))
    zeros = np.zeros((60, 60), np.int64)
    assert_ends_on_a_signal(lambda: _core.common_part(a, b, zeros, start=[], root=-1), 2)


def test_atoms_outside_the_common_part_have_no_partner(chem):
    found = mapped(ASPIRIN, SALICYLIC_ACID)
    assert found.partners.tolist() == [-1, -1, -1, 9, 8, 7, 6, 5, 4, 3, 1, 2, 0]
    assert found.confidence.tolist() == [0] * 3 + [1] * 10
    assert (found.scores["atoms"], found.scores["bonds"], found.scores["optimal"]) == (10, 10, True)
    assert found.scores["similarity"] == 20 / 26


def test_atoms_with_several_equal_partners_share_the_confidence(chem):
    found = mapped("CC(C)(C)c1ccccc1", "CC(C)(C)c1ccc(O)cc1")
    assert found.confidence == pytest.approx([1 / 3, 1, 1 / 3, 1 / 3, 1, 0.5, 0.5, 1, 0.5, 0.5])


def test_the_mapping_goes_on_beyond_a_changed_linker(chem):
    found = mapped("c1ccncc1OCCCl", "c1ccncc1SCCCl")
    assert found.partners.tolist() == [0, 1, 2, 3, 4, 5, -1, 7, 8, 9]


def test_landmarks_choose_the_part_whatever_their_elements(chem):
    found = mapped("CCCO", "OCCCCCCN", landmarks=[("O4", "N8")])
    assert found.partners.tolist() == [4, 5, 6, 7]


def test_unrelated_molecules_are_reported(chem):
    with pytest.warns(UserWarning, match="look unrelated"):
        found = mapped("c1ccc2ccccc2c1", "OCC(O)C(O)CO")
    assert not found.scores["related"] and not found.confidence.any()


def test_molecules_are_saved_whole_numbered_and_superposed(chem):
    require_extra("matplotlib")
    a = chem.AddHs(chem.MolFromSmiles("C[C@H](N)C(=O)Oc1ccccc1Cl"))
    require_extra("rdkit.Chem.rdDistGeom").EmbedMolecule(a, randomSeed=1)
    b = chem.RenumberAtoms(a, list(range(a.GetNumAtoms()))[::-1])
    points = b.GetConformer().GetPositions()[:, [1, 2, 0]] + 5
    for k, point in enumerate(points.tolist()):
        b.GetConformer().SetAtomPosition(k, point)
    chem.MolToMolFile(b, "b.mol")
    before = chem.MolToMolBlock(a)
    assert "alignment.png" in [path.name for path in gromov.align(a, "b.mol").save("out")]
    first, second = chem.SDMolSupplier("out/aligned.sdf", removeHs=False)
    assert np.allclose(first.GetConformer().GetPositions(), points[::-1], atol=1e-3)
    numbers = [[atom.GetAtomMapNum() for atom in each.GetAtoms()] for each in (first, second)]
    assert numbers[0] == numbers[1][::-1] and max(numbers[0]) == 13
    assert chem.MolToMolBlock(a) == before


def test_graphs_are_drawn_as_structures(chem):
    pyplot = require_extra("matplotlib.pyplot")
    figure = gromov.align(*map(gromov.Graph.from_smiles, [ASPIRIN, SALICYLIC_ACID])).plot()
    assert [len(ax.images) for ax in figure.axes] == [1, 1]
    assert "10 of 13 atoms" in figure.axes[0].get_title()
    pyplot.close(figure)


@pytest.mark.filterwarnings("ignore:.*look unrelated")
@pytest.mark.parametrize("name", ["esol", "bace"])
def test_the_part_is_as_large_as_rdkits(chem, data_dir, name):
    search = require_extra("rdkit.Chem.rdFMCS")
    with (data_dir / "molecules" / f"{name}.csv").open() as file:
        texts = [row["smiles"].strip() for row in csv.DictReader(file) if "." not in row["smiles"]]
    for pair in np.random.default_rng(1).choice(texts, (6, 2)).tolist():
        a, b = map(chem.MolFromSmiles, pair)
        partners = gromov.align(a, b).partners
        x, y = (chem.GetAdjacencyMatrix(each, useBO=True) for each in (a, b))
        kept = (x > 0) & (x == y[np.ix_(partners, partners)]) & np.outer(*[partners >= 0] * 2)
        peer = search.FindMCS([a, b], bondCompare=search.BondCompare.CompareOrderExact)
        assert largest_piece(kept) == peer.numBonds
