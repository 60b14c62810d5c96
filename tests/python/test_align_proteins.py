"""The recipe for proteins, on generated chains and on real ones."""

import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import require_extra
from interrupts import assert_ends_on_a_signal
from scipy.spatial.transform import Rotation

import gromov

NAMES = ["ALA", "GLY", "LEU", "SER", "LYS", "TRP"]
LETTERS = dict(zip(NAMES, "AGLSKW", strict=True))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def chain(size, seed):
    """A compact walk that keeps clear of itself."""
    rng, points = np.random.default_rng(seed), np.zeros((1, 3))
    while len(points) < size:
        steps = rng.normal(size=(6, 3)) - 0.02 * points[-1]
        ahead = points[-1] + 3.8 * steps / np.linalg.norm(steps, axis=1, keepdims=True)
        room = np.linalg.norm(ahead[:, None] - points[None, :-1], axis=2).min(axis=1, initial=9)
        points = np.vstack([points, ahead[np.minimum(room, 5.5).argmax()]])
    return points


def moved(points, noise=0.0, seed=0):
    shaken = points + np.random.default_rng(seed).normal(0, noise, points.shape)
    return Rotation.from_rotvec([1, -2, 0.5 + seed]).apply(shaken) + np.array([30, -10, 5])


def atoms(points, chains="A", kinds=None):
    """An atom CA for each point, and an atom CB beside it."""
    chains = np.broadcast_to([*chains], len(points))
    kinds = np.broadcast_to("ALA" if kinds is None else kinds, len(points))
    return "".join(
        f"ATOM  {2 * k + side:5}  {name}  {kinds[k - 1]} {chains[k - 1]}{k:4}    "
        f"{x + side:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C\n"
        for k, (x, y, z) in enumerate(points, 1)
        for side, name in enumerate(["CA", "CB"])
    )


def sequences(path="out/alignment.fasta"):
    entries = [entry.split("\n") for entry in Path(path).read_text().split(">")[1:]]
    return {header: "".join(lines) for header, *lines in entries}


def tm_score(found, y, length):
    rows = found.partners >= 0
    gaps = np.linalg.norm(found.points[rows] - y[found.partners[rows]], axis=1)
    return np.sum(1 / (1 + (gaps / (1.24 * np.cbrt(length - 15) - 1.8)) ** 2)) / length


def test_a_domain_is_found_and_scored_as_defined():
    whole = chain(150, 0)
    domain = moved(whole[50:110], 0.5)
    found = gromov.align(whole, domain, kind="protein")
    assert found.partners.tolist() == [-1] * 50 + [*range(60)] + [-1] * 40
    assert found.confidence[50:110].min() > 0.8 and found.confidence.sum() < 60
    gaps = np.linalg.norm(found.points[50:110] - domain, axis=1)
    assert found.scores["tm_score"] == pytest.approx(tm_score(found, domain, 60))
    assert found.scores["tm_score_a"] == pytest.approx(tm_score(found, domain, 150))
    assert found.scores["rmsd"] == pytest.approx(np.sqrt(np.mean(gaps**2)))
    assert found.scores["related"] and found.scores["overlap"] == 0.4
    back = gromov.align(domain, whole, **found.options)
    assert back.partners.tolist() == [*range(50, 110)]


@pytest.mark.parametrize("other", [chain(90, 2), chain(90, 1) * [-1, 1, 1]], ids=["new", "mirror"])
def test_another_fold_is_unrelated(other):
    with pytest.warns(UserWarning, match="look unrelated"):
        found = gromov.align(chain(90, 1), other)
    assert found.options["kind"] == "protein" and not found.confidence.any()
    assert np.linalg.det(found.apply(np.eye(3)) - found.apply(np.zeros(3))) == pytest.approx(1)


def test_one_shared_domain_makes_proteins_related():
    shared = chain(70, 3)
    a, b = (np.vstack([shared, chain(130, seed) + 30 * np.eye(3)[seed]]) for seed in (0, 1))
    found = gromov.align(a, moved(b, 0.3), kind="protein")
    assert found.scores["related"] and found.scores["tm_score"] < 0.5
    assert found.partners[:69].tolist() == [*range(69)]


def test_two_equal_places_halve_the_confidence_until_a_landmark_decides():
    x = chain(60, 4)
    twice = np.vstack([x, moved(x) + 40])
    assert gromov.align(x, twice).confidence == pytest.approx(0.5, abs=0.01)
    for start in (0, 60):
        found = gromov.align(x, twice, landmarks=[(7, start + 7)])
        assert found.partners.tolist() == [*range(start, start + 60)]
        assert found.confidence.min() > 0.99


def test_landmarks_hold_against_the_order_of_the_chain():
    x = chain(60, 4)
    partners = gromov.align(x, moved(x), landmarks=[(10, 11), (11, 10)]).partners
    assert partners.tolist() == [*range(10), 11, 10, *range(12, 60)]


def test_overlap_keeps_the_closest_pairs():
    x = chain(60, 5)
    y = x + np.random.default_rng(0).normal(0, 0.7, x.shape) * (np.arange(60) >= 30)[:, None]
    found = gromov.align(x, moved(y), kind="protein", overlap=0.5)
    assert found.partners.tolist() == [*range(30)] + [-1] * 30


def test_a_circular_permutation_and_its_fasta():
    require_extra("gemmi")
    x, kinds = chain(80, 6), np.random.default_rng(0).choice(NAMES, 80)
    order = np.r_[30:80, 0:25]
    Path("a.pdb").write_text(atoms(x, kinds=kinds))
    Path("b.pdb").write_text(atoms(moved(x[order], 0.3), kinds=kinds[order]))
    found = gromov.align("a.pdb", "b.pdb")
    assert found.scores["permuted"] and found.scores["identity"] == 1
    assert found.partners[order].tolist() == [*range(75)]
    pickle.loads(pickle.dumps(found)).save("out")
    text = "".join(LETTERS[kind] for kind in np.roll(kinds, -30))
    assert sequences() == {"a A:31-80,A:1-30": text, "b A:1-75": text[:75] + "-----"}
    assert (gromov.align(*gromov.read(["a.pdb", "b.pdb"])).partners == found.partners).all()


def test_chains_pair_by_place_whatever_their_names_and_cuts():
    require_extra("gemmi")
    x = np.vstack([chain(50, seed) + 22 * np.eye(3)[seed] for seed in range(3)])
    order = np.r_[100:150, 0:100]
    Path("a.pdb").write_text(atoms(x, "A" * 50 + "B" * 50 + "C" * 50))
    Path("b.pdb").write_text(atoms(moved(x[order], 0.5), "A" * 50 + "X" * 50 + "L" * 20 + "H" * 30))
    found = gromov.align("a.pdb", "b.pdb")
    assert found.partners[order].tolist() == [*range(150)]
    assert found.scores["chains"] == "A on X, B on L, B on H, C on A"
    assert not found.scores["permuted"]


@pytest.mark.parametrize("suffix", ["pdb", "cif"])
def test_the_superposed_file_has_all_atoms_of_its_model(suffix):
    gemmi = require_extra("gemmi")
    x = chain(40, 7)
    water = "HETATM  999  O   HOH A 500       1.000   2.000   3.000  1.00  9.00           O\n"
    water += "ANISOU  999  O   HOH A 500     1000   2000   3000    100    200    300       O\n"
    cell = "CRYST1   50.000   50.000   50.000  90.00  90.00  90.00 P 1\n"
    models = [f"MODEL {k:8}\n{atoms(moved(x, 0.2, k))}{water}ENDMDL\n" for k in (1, 2, 3)]
    Path("nmr.pdb").write_text(cell + "".join(models))
    Path("xray.pdb").write_text(atoms(x))
    given = gemmi.read_structure("nmr.pdb")
    given.setup_entities()
    given.make_mmcif_document().write_file("nmr.cif")

    found = gromov.align(f"nmr.{suffix}", "xray.pdb", names=["nmr_2", "xray"])
    found.save("out")

    saved = gemmi.read_structure(f"out/nmr_2_superposed.{suffix}")
    before, after = ([each.atom for each in model.all()] for model in (given[1], saved[0]))
    assert len(saved) == 1 and len(after) == 81 and not saved.cell.is_crystal()
    expected = found.apply([atom.pos.tolist() for atom in before])
    assert np.array([atom.pos.tolist() for atom in after]) == pytest.approx(expected, abs=1e-3)
    turn = np.array(json.loads(Path("out/summary.json").read_text())["motions"][0]["rotation"])
    old, new = (np.array(each[-1].aniso.as_mat33().tolist()) for each in (before, after))
    assert new == pytest.approx(turn @ old @ turn.T, abs=1e-4)


def test_a_stack_is_laid_on_the_last_and_shares_one_fasta():
    x = chain(100, 8)
    with pytest.warns(UserWarning, match="input1 and input2 look unrelated"):
        found = gromov.align(moved(x[:50]), moved(x[50:], seed=1), x)
    assert np.vstack(found.stack[:2]) == pytest.approx(x, abs=1e-6)
    found.save("out")
    assert [*sequences().values()] == ["X" * 50 + "-" * 50, "-" * 50 + "X" * 50, "X" * 100]


def test_what_is_refused():
    x = chain(30, 9)
    with pytest.raises(ValueError, match="move rigidly"):
        gromov.align(x, x, motion="smooth")
    with pytest.raises(ValueError, match="in ångströms"):
        gromov.align(x, x / 10, kind="protein")
    with pytest.raises(ValueError, match="b is no protein"):
        gromov.align(x, x[:, :2], kind="protein")


def test_ctrl_c_stops_a_large_complex():
    x = np.cumsum(np.random.default_rng(0).normal(0, 2.2, (30_000, 3)), axis=0)
    assert_ends_on_a_signal(lambda: gromov.align(x, x[::-1], kind="protein"), looks=3)


def test_real_permutations_score_above_tm_align(data_dir):
    require_extra("gemmi")
    tmtools = pytest.importorskip("tmtools")
    with zipfile.ZipFile(data_dir / "circular_permutations.zip") as archive:
        archive.extractall()
    pairs = [gromov.read(folder) for folder in sorted(Path().glob("pair_*"))]
    assert len(pairs) == 6
    for g, h in pairs:
        found = gromov.align(g, h)
        theirs = tmtools.tm_align(g.points, h.points, "A" * len(g), "A" * len(h))
        assert found.scores["permuted"] and found.scores["related"]
        ours = tm_score(found, h.points, min(len(g), len(h)))
        assert ours > max(theirs.tm_norm_chain1, theirs.tm_norm_chain2)


def test_residues_of_kras_get_their_own_numbers(data_dir):
    require_extra("gemmi")
    chains, shares = gromov.read(data_dir / "kras_pdb.zip"), []
    for g, h in zip(chains[::2], chains[1::2], strict=True):
        own, other = ([name.split(":")[1] for name in each.node_names] for each in (g, h))
        found = gromov.align(g, h).transfer(other)
        shares.append(np.mean((found == np.array(own))[np.isin(own, other)]))
    print(f"residues {np.mean(shares):.2%}, worst {min(shares):.2%}")
    assert np.mean(shares) > 0.99
