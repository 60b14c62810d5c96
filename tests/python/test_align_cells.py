"""The recipe for two assays of cells, on generated populations and on real ones."""

import csv
import pickle
import sys
from functools import partial

import numpy as np
import pytest
import scipy.sparse
from conftest import ROOT, require_extra
from scipy.spatial.distance import cdist

import gromov
from gromov import Graph

align = partial(gromov.align, effort="fast")
# All four lie equally far apart, so only their sizes, or hints, tell them apart.
CORNERS = np.eye(4)


def assay(sizes, width, seed, centres=CORNERS):
    rng = np.random.default_rng(seed)
    types = rng.permutation(np.repeat(range(len(sizes)), sizes))
    axes = np.linalg.qr(rng.normal(size=(width, width)))[0][: centres.shape[1]]
    return centres[types] @ axes + rng.normal(0, 0.05, (len(types), width)), types


@pytest.fixture(scope="module")
def unequal():
    (x, a), (y, b) = assay([100, 60, 30, 15], 12, 0), assay([150, 95, 50, 20], 7, 1)
    return x, a, y, b, align(x, y)


def test_populations_pair_and_mix_in_the_embedding(unequal):
    _, a, _, b, found = unequal
    assert found.options["kind"] == "cells" and found.scores["related"] and found.points is None
    assert np.mean(found.transfer(b) == a) > 0.97 and np.mean(b[found.partners] == a) > 0.97
    assert np.mean(b[cdist(*found.embedding).argmin(axis=1)] == a) > 0.97
    assert found.plan.sum(axis=1) == pytest.approx(1 / len(a)) and found.confidence.mean() > 0.7


def test_neither_order_nor_unit_matters(unequal):
    x, _, y, _, found = unequal
    again = gromov.align(1024 * x[::-1], y, **found.options)
    assert abs(again.plan[::-1] - found.plan).sum() < 1e-6


def test_the_embedding_is_saved_also_from_a_pickle(unequal, tmp_path):
    require_extra("matplotlib")
    found = unequal[-1]
    pickle.loads(pickle.dumps(found)).save(tmp_path)
    with open(tmp_path / "embedding.csv", newline="") as file:
        _, *rows = csv.reader(file)
    assert np.array([row[2:] for row in rows], float) == pytest.approx(np.vstack(found.embedding))


def test_equal_populations_are_doubted():
    assert align(assay([30] * 4, 9, 2)[0], assay([30] * 4, 6, 3)[0]).confidence.mean() < 0.6


@pytest.mark.parametrize("hint", ["landmarks", "types", "genes"])
def test_hints_overrule_the_sizes(hint):
    (x, a), (y, b) = assay([70, 40, 25, 15], 9, 4), assay([15, 25, 40, 70], 6, 5)
    firsts = [np.unique(types, return_index=True)[1] for types in (a, b)]
    if hint == "landmarks":
        found = align(x, y, landmarks=np.transpose(firsts))
        assert (found.partners[firsts[0]] == firsts[1]).all()
    elif hint == "types":
        few = np.where(np.isin(range(len(a)), firsts[0]), a.astype(str), "unknown")
        found = align(Graph.from_points(x, labels=few), Graph.from_points(y, labels=b.astype(str)))
    else:
        anndata, rng = require_extra("anndata"), np.random.default_rng(0)
        rates = 20 * np.repeat(CORNERS, 10, axis=1) + 1
        both = [anndata.AnnData(scipy.sparse.csr_matrix(rng.poisson(rates[t]))) for t in (a, b)]
        for each in both:
            each.var_names = [f"gene{k}" for k in range(40)]
        found = align(*both)
        assert both[0].X.dtype.kind == "i" and both[0].X.max() > 20
    assert np.mean(found.transfer(b) == a) > 0.95


def test_a_population_without_a_counterpart_is_doubted():
    centres = np.array([[0, 0, 0], [1, 0, 0], [0, 1.6, 0], [0, 0, 1.3]])
    (x, a), (y, b) = assay([90, 50, 25, 20], 8, 6, centres), assay([90, 50, 25], 8, 7, centres)
    found = align(x, y)
    assert np.mean(found.transfer(b)[a < 3] == a[a < 3]) > 0.95
    assert found.confidence[a == 3].max() < np.quantile(found.confidence[a < 3], 0.1)
    assert np.mean((align(x, y, overlap=0.89).partners < 0) == (a == 3)) > 0.98


def test_places_in_a_tissue_are_ignored(unequal):
    x, a, y, b, _ = unequal
    places = np.random.default_rng(0).random((len(x), 2))
    found = align(Graph.from_points(places, features=x), y, kind="cells")
    assert np.mean(found.transfer(b) == a) > 0.97


def test_noise_is_unrelated():
    noise = np.random.default_rng(0).normal(size=(150, 8))
    with pytest.warns(UserWarning, match="look unrelated"):
        assert not align(assay([60, 40, 25, 15], 9, 8)[0], noise).confidence.any()


def test_a_copy_is_matched_cell_by_cell():
    rng = np.random.default_rng(0)
    x, order = rng.normal(size=(100, 6)) * np.arange(1, 7), rng.permutation(100)
    found = align(x, x[order, ::-1] + rng.normal(0, 0.02, x.shape))
    assert order[found.partners].tolist() == [*range(100)] and found.scores["related"]


def test_progress_counts_to_the_end_and_can_stop_it():
    x, y, seen = assay([30, 10], 5, 0)[0], assay([30, 10], 6, 1)[0], []
    align(x, y, x, progress=lambda done, total: seen.append((done, total)))
    assert seen == [(k, len(seen) - 1) for k in range(len(seen))]

    def interrupt(done, _):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        align(x, y, progress=interrupt)


def test_what_is_refused():
    x = assay([20, 10], 5, 0)[0]
    with pytest.raises(ValueError, match="cells of b are all alike"):
        align(x, np.ones((30, 5)))
    with pytest.raises(ValueError, match="no label in common"):
        align(*(Graph.from_points(x, labels=[name] * 30) for name in "TB"))
    with pytest.raises(ValueError, match="no motion"):
        align(x, x, motion="rigid")


@pytest.fixture(scope="module")
def real(data_dir):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [str(ROOT), *sys.path])
        from benchmarks import cells
    return {case.name: case for case in cells.cases()}


@pytest.mark.parametrize(
    ("name", "run", "low", "high"),
    [
        ("SNARE-seq, FOSCTTM", 0, 0, 0.155),
        ("CITE-seq, FOSCTTM", 0, 0, 0.095),
        ("kidney, types", 0, 0.85, 1),
        ("SNARE-seq thinned, types", 5, 0.8, 1),
    ],
)
def test_real_assays(real, name, run, low, high):
    a, b = real[name].runs[run]
    assert low <= real[name].score(gromov.align(a.points, b.points).plan.toarray(), a, b) <= high


def test_a_pair_for_each_type_repairs_the_worst_thinning(real):
    a, b = real["SNARE-seq thinned, types"].runs[3]
    firsts = [np.unique(each.types, return_index=True)[1] for each in (a, b)]
    found = align(a.points, b.points, landmarks=np.transpose(firsts))
    assert np.mean(found.transfer(b.types.astype(int)) == a.types) > 0.8


def counts(types, genes, seed):
    rates = 20 * np.repeat(CORNERS, len(genes) // 4, axis=1) + 1
    values = np.random.default_rng(seed).poisson(rates[types])
    return require_extra("pandas").DataFrame(values, columns=genes).rename(index=str)


def test_anndata_is_saved_with_its_embedding_and_a_transferred_gene(tmp_path):
    anndata, _ = require_extra("anndata"), require_extra("matplotlib")
    types = np.repeat(range(4), [50, 30, 15, 8])
    a, b = (
        anndata.AnnData(counts(types, [f"{name}{k}" for k in range(40)], seed))
        for seed, name in enumerate(["peak", "gene"])
    )
    found = align(a, b, transfer="gene0")
    found.save(tmp_path)
    saved = anndata.read_h5ad(tmp_path / "a_aligned.h5ad")
    assert (saved.X == a.X).all() and (saved.obsm["X_aligned"] == found.embedding[0]).all()
    assert saved.obs["transferred_gene0"].to_numpy() == pytest.approx(found.plan @ b.X[:, 0] * 103)
    assert a.obs.columns.empty and not a.obsm


@pytest.mark.parametrize("form", ["frame", "file"])
def test_genes_in_common_steer_tables_of_counts(form, tmp_path):
    a, b = (np.repeat(range(4), sizes) for sizes in ([70, 40, 25, 15], [15, 25, 40, 70]))
    genes = [f"{letter}{k}" for letter in "ABCD" for k in range(10)]
    both = [counts(a, genes, 0), counts(b, genes, 1)]
    for k, table in enumerate(both if form == "file" else ()):
        both[k] = tmp_path / f"assay{k}.csv"
        table.to_csv(both[k], index=False)
    assert np.mean(align(*both).transfer(b) == a) > 0.9
