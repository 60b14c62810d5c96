"""The four jobs of the guides, held against the truth, POT and gemmi. -s prints the figures."""

import csv
import json
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
import scipy.spatial
from conftest import require_extra
from scipy.spatial.distance import cdist

import gromov
from gromov.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        archive.extractall()


def align(line):
    require_extra("matplotlib")
    assert main(["align", *line.split(), "-o", "aligned/"]) == 0
    assert Path("aligned/alignment.png").stat().st_size > 10_000
    return json.loads(Path("aligned/summary.json").read_text())["pairs"][0]


def rows(name, graph):
    with open(f"aligned/{name}.csv", newline="") as file:
        return [row for row in csv.DictReader(file) if row["graph"] == graph]


def foscttm(plan, y):
    """SCOT's score: the share of cells that lie closer than the true partner, both ways."""
    y = y / np.linalg.norm(y, axis=1, keepdims=True)
    distances = cdist(plan @ y / plan.sum(axis=1)[:, None], y)
    closer = [(each < np.diag(each)[:, None]).sum(axis=1) for each in (distances, distances.T)]
    return np.mean(closer) / (len(y) - 1)


def test_snare_seq(data_dir):
    unpack(data_dir / "cells" / "snare.zip")
    atac, rna = (np.load(f"SNAREseq_{kind}_feat.npy") for kind in ("atac", "rna"))
    types = np.loadtxt("SNAREseq_rna_types.txt")
    order = np.random.default_rng(0).permutation(len(rna))  # So that rows give nothing away.
    np.savetxt("atac.csv", atac, delimiter=",")
    header = ",".join([*(f"pc{k}" for k in range(rna.shape[1])), "cell_type"])
    table = np.column_stack([rna, types])[order]
    np.savetxt("rna.csv", table, "%.17g", ",", header=header, comments="")

    align("atac.csv rna.csv --neighbors 50 --metric correlation --transfer cell_type")

    plan = np.zeros((len(atac), len(rna)))
    for row in rows("plan", "atac"):
        plan[int(row["node"]), order[int(row["partner"])]] = float(row["mass"])
    right = np.mean([int(row["cell_type"]) for row in rows("partners", "atac")] == types)
    print(f"FOSCTTM {foscttm(plan, rna):.4f}, cell types {right:.2%}")
    assert foscttm(plan, rna) <= 0.16 and right >= 0.93


def slice_as_paste_filters_it(number):
    counts = require_extra("pandas").read_csv(f"slice{number}.csv", index_col=0)
    adata = require_extra("anndata").AnnData(scipy.sparse.csr_matrix(counts.to_numpy()))
    adata.obs_names, adata.var_names = counts.index, counts.columns
    adata.obsm["spatial"] = np.loadtxt(f"slice{number}_coor.csv", delimiter=",")
    adata = adata[:, np.ravel(adata.X.sum(axis=0)) >= 15]
    return adata[np.ravel(adata.X.sum(axis=1)) >= 100].copy()


@pytest.mark.filterwarnings("ignore:comparing the")
def test_slices_cost_no_more_than_with_pot(data_dir):
    import ot

    unpack(data_dir / "cells" / "breast_cancer_slices.zip")
    slices = [slice_as_paste_filters_it(number) for number in (1, 2, 3, 4)]
    for a, b in pairwise(slices):
        g, h = gromov.Graph.from_anndata(a), gromov.Graph.from_anndata(b)
        options = {"alpha": 0.1, "feature_metric": "kl"}
        result = gromov.fused_gromov_wasserstein(g, h, **options)
        thorough = gromov.fused_gromov_wasserstein(g, h, effort="thorough", **options)

        genes = a.var_names.intersection(b.var_names)
        p, q = (each[:, genes].X.toarray() + 0.01 for each in (a, b))
        p, q = (each / each.sum(axis=1, keepdims=True) for each in (p, q))
        divergences = (p * np.log(p)).sum(axis=1)[:, None] - p @ np.log(q).T
        structures = [cdist(each.obsm["spatial"], each.obsm["spatial"]) for each in (a, b)]
        theirs = ot.gromov.fused_gromov_wasserstein2(divergences, *structures, alpha=0.1)
        print(f"POT {theirs:.7f}, the default {result.cost:.7f}, thorough {thorough.cost:.7f}")
        assert max(result.cost, thorough.cost) <= theirs


def test_a_turned_slice_is_laid_back(data_dir):
    unpack(data_dir / "cells" / "breast_cancer_slices.zip")
    whole = slice_as_paste_filters_it(1)
    whole.write_h5ad("slice2.h5ad")
    order = np.random.default_rng(0).permutation(len(whole))
    copy = whole[order].copy()
    copy.obsm["spatial"] = copy.obsm["spatial"] @ [[-0.6, 0.8], [-0.8, -0.6]] + [40, -7]
    copy.write_h5ad("slice1.h5ad")

    align("slice1.h5ad slice2.h5ad --feature-metric kl")

    moved = np.array([[row["x"], row["y"]] for row in rows("partners", "slice1")], dtype=float)
    assert moved == pytest.approx(whole.obsm["spatial"][order], abs=1e-9)


def rmsd_of_gemmi(first, second):
    gemmi = require_extra("gemmi")
    structures = [gemmi.read_structure(f"kras/{name}.pdb") for name in (first, second)]
    for structure in structures:
        structure.setup_entities()
    chains = [structure[0][0].get_polymer() for structure in structures]
    kind = gemmi.PolymerType.PeptideL
    return gemmi.calculate_superposition(*chains, kind, gemmi.SupSelect.CaP).rmsd


@pytest.mark.parametrize(
    ("alpha", "least_share", "least_close"), [("auto", 0.98, 40), (1, 0.97, 33)]
)
def test_kras_over_40_pairs(data_dir, alpha, least_share, least_close):
    """The default meets the goal. Shape alone does not, and is held at what it reaches."""
    require_extra("gemmi")
    unpack(data_dir / "kras_pdb.zip")
    chains, rng = gromov.read("kras"), np.random.default_rng(0)
    shares, gaps = [], []
    for _ in range(40):
        g, h = (chains[int(k)] for k in rng.choice(len(chains), 2, replace=False))
        plan = gromov.fused_gromov_wasserstein(g, h, alpha=alpha).plan
        rmsd = gromov.superpose(plan, g.points, h.points).rmsd

        own, other = (np.array([name.split(":")[1] for name in c.node_names]) for c in (g, h))
        shares.append(np.mean((other[np.ravel(plan.argmax(axis=1))] == own)[np.isin(own, other)]))
        gaps.append(abs(rmsd - rmsd_of_gemmi(g.name, h.name)))
    print(
        f"residues {np.mean(shares):.2%}, worst {min(shares):.2%}; RMSD off by "
        f"{np.mean(gaps):.4f}, worst {max(gaps):.4f}, {np.sum(np.array(gaps) > 0.1)} beyond 0.1"
    )
    assert np.mean(shares) >= least_share and np.sum(np.array(gaps) <= 0.1) >= least_close


def test_kras_in_one_command(data_dir):
    unpack(data_dir / "kras_pdb.zip")
    expected = rmsd_of_gemmi("4obe_A", "5ufe_A")
    assert align("kras/4obe_A.pdb kras/5ufe_A.pdb")["rmsd"] == pytest.approx(expected, abs=0.1)


def save_mask(name, seed):
    """A surface that is the same on both sides of x = 0, with its own random vertices."""
    half = np.random.default_rng(seed).uniform([0.02, 0], [1, 3], (120, 2))
    x, y = np.vstack([half, half * [-1, 1]]).T
    points = np.column_stack([x * (1 + y / 3), y, np.exp(-4 * x**2 - 3 * (y - 1) ** 2)])
    faces = scipy.spatial.Delaunay(np.column_stack([x, y])).simplices + 1
    lines = [f"v {a} {b} {c}\n" for a, b, c in points] + [f"f {a} {b} {c}\n" for a, b, c in faces]
    Path(name).write_text("".join(lines))
    return points


@pytest.mark.parametrize("side", [1, -1])
def test_four_landmarks_pick_the_side_of_a_symmetric_mesh(side):
    a, b = save_mask("a.obj", 0), save_mask("b.obj", 1) * [side, 1, 1]
    marks = [[0.8, 0.3, 0], [-0.8, 0.3, 0], [1.5, 2.7, 0], [-1.5, 2.7, 0]]
    pairs = np.transpose([cdist(marks, points).argmin(axis=1) for points in (a, b)])
    np.savetxt("pairs.csv", pairs, "%d", ",")

    align("a.obj b.obj --landmarks pairs.csv")

    partners = np.array([int(row["partner"]) for row in rows("partners", "a")])
    assert (partners[pairs[:, 0]] == pairs[:, 1]).all()
    right = np.mean((a[:, 0] * b[partners, 0] > 0)[np.abs(a[:, 0]) > 0.2])
    print(f"on the right side: {right:.2%}")
    assert right >= 0.95
