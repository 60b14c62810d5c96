"""The recipe for tissue, on independent samples of generated slices and on real ones."""

import sys
import warnings

import numpy as np
import pytest
import scipy.sparse
from conftest import ROOT, require_extra
from scipy.spatial import Delaunay
from sklearn.metrics import roc_auc_score

import gromov
from gromov._align.fitting import Bend, unfolded
from gromov._align.motion import Motion


@pytest.fixture(scope="module")
def made():
    require_extra("pandas")
    sys.path.insert(0, str(ROOT))
    from benchmarks import _tissue

    sys.path.pop(0)
    return _tissue


def pair(made, seed, size=500, **changes):
    rng = np.random.default_rng(seed)
    return made.trial(*made.halves(made.generated(size, seed, genes=40), rng), rng, **changes)


def aligned(t, **options):
    return gromov.align(t.a.graph(), t.b.graph(), **options)


@pytest.fixture(scope="module")
def partial(made):
    t = pair(made, 201, 700, overlap=0.65)
    return t, aligned(t)


def test_the_overlap_is_found(partial):
    t, found = partial
    assert found.options["kind"] == "tissue" and found.scores["related"]
    assert t.error(found.points) < 0.03 and abs(found.scores["overlap"] - 0.65) < 0.15
    assert roc_auc_score(t.inside, found.confidence) > 0.9
    assert not found.confidence[found.partners < 0].any()


def test_the_options_repeat_the_result(partial):
    t, found = partial
    again = aligned(t, **found.options)
    assert (again.plan != found.plan).nnz == 0 and (again.points == found.points).all()


def test_pose_unit_and_order_change_no_partner(partial):
    t, found = partial
    order = np.random.default_rng(0).permutation(len(t.home))
    a = t.a.only(order)
    a = a._replace(points=a.points @ [[0.6, -0.8], [0.8, 0.6]] * 1e-7)
    assert np.mean(aligned(t._replace(a=a)).partners == found.partners[order]) > 0.98


def test_a_batch_effect_does_not_mislead(made):
    t, rng = pair(made, 202, 700, overlap=0.65), np.random.default_rng(0)
    counts = rng.poisson(t.a.counts * rng.lognormal(0, 0.5, 40) / 2)
    assert t.error(aligned(t._replace(a=t.a._replace(counts=counts))).points) < 0.04


def test_a_bend_is_followed_without_a_fold(made):
    t = pair(made, 203, 800, bend=0.08)
    found = aligned(t)
    assert found.options["motion"] == "smooth" and t.error(found.points) < 0.025
    triangles = Delaunay(t.a.points).simplices
    sides = [np.diff(own[triangles], axis=1) for own in (t.a.points, found.points)]
    before, after = map(np.linalg.det, sides)
    is_stout = abs(before) > 0.2 * (sides[0] ** 2).sum(axis=(1, 2)) / 2
    assert len({*np.sign(before * after)[is_stout]}) == 1


def test_a_bend_that_would_fold_is_weakened():
    motion = Motion(np.eye(2), np.zeros(2), Bend(np.zeros((1, 2)), 1, np.array([[5.0, 0]])))
    line = np.linspace([-4, 0], [4, 0], 200)
    assert np.diff(motion(line)[:, 0]).min() < 0 < np.diff(unfolded(motion)(line)[:, 0]).min()


def test_equal_units_give_a_rigid_motion_and_choices_are_kept(made):
    t = pair(made, 204, 300)
    t = t._replace(a=t.a._replace(points=t.home * [1, -1] + 3))
    found = aligned(t)
    assert found.options.items() >= {"motion": "rigid", "reflection": True}.items()
    assert np.linalg.norm(np.diff(found.apply([[0, 0], [3, 4]]), axis=0)) == pytest.approx(5)
    t = t._replace(a=t.a._replace(points=t.a.points * 2))
    with warnings.catch_warnings(action="ignore"):  # These choices are all wrong.
        forced = aligned(t, motion="rigid", reflection=False, overlap=0.5)
    assert np.linalg.det(forced.apply(np.eye(2)) - forced.apply([0, 0])) == pytest.approx(1)
    assert np.mean(forced.partners >= 0) == 0.5


def test_landmarks_settle_the_side_of_symmetric_tissue():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-1, 1, (2, 200, 2)) * [2, 1]
    a, b = (
        gromov.Graph.from_points(
            p, features=np.cos(p[:, :1] * [1, 2, 3] + 1) + rng.normal(0, 0.2, (200, 3))
        )
        for p in (x, y)
    )
    assert np.median(gromov.align(a, b).confidence) < 0.8
    ends = [np.linalg.norm(own - [1, 0.9], axis=1).argmin() for own in (x, y, -y + [2, 0])]
    for side, end in ((1, ends[1]), (-1, ends[2])):
        found = gromov.align(a, b, landmarks=[(ends[0], end)])
        assert found.partners[ends[0]] == end
        assert side * np.corrcoef(found.points[:, 1], x[:, 1])[0, 1] > 0.95


def test_another_tissue_is_reported(made):
    with pytest.warns(UserWarning, match="look unrelated"):
        found = gromov.align(*(made.generated(400, seed).graph() for seed in (205, 206)))
    assert not found.scores["related"] and found.confidence.max() <= 0.25


@pytest.mark.filterwarnings("ignore:.*look unrelated")
def test_a_stack_survives_a_spoilt_slice_and_has_a_consensus(made):
    rng, whole = np.random.default_rng(0), made.generated(800, 207, depth=100)
    parts = [whole.only(rows) for rows in np.split(np.arange(800), 4)]
    trials = [made.trial(part, parts[-1], rng) for part in parts[:-1]]
    graphs = [*(t.a.graph() for t in trials), parts[-1].graph()]
    graphs.insert(2, made.generated(200, 208).graph())
    found = gromov.align(*graphs)
    assert [pair.scores["related"] for pair in found.pairs] == [True, False, False, True]
    assert max(t.error(found.stack[k]) for t, k in zip(trials, (0, 1, 3), strict=True)) < 0.03
    # The same seed with a deep count draws the same places, and nearly their true rates.
    rates = made.generated(800, 207, depth=10**6).counts[600:] / 10**4
    errors = [((own - rates) ** 2).mean() for own in (found.consensus().features, parts[-1].counts)]
    assert errors[0] < 0.8 * errors[1]


def test_the_slides_of_an_anndata_are_written_back(made, tmp_path):
    anndata, t = require_extra("anndata"), pair(made, 209, 300)
    counts = scipy.sparse.csr_matrix(np.vstack([t.a.counts, t.b.counts]))
    adata = anndata.AnnData(counts, obsm={"spatial": np.vstack([t.a.points, t.b.points])})
    adata.obs["sample"] = np.repeat(["../one", "two"], 150)
    adata.obs["region"] = np.append(t.a.layers, t.b.layers).astype(str)
    before = adata.copy()
    found = gromov.align(adata, transfer="region")
    found.save(tmp_path)
    assert adata.obs.equals(before.obs) and [*adata.obsm] == ["spatial"]
    assert (adata.X != before.X).nnz == 0
    saved = anndata.read_h5ad(tmp_path / "_one_aligned.h5ad")
    assert (saved.obsm["spatial_aligned"] == found.points).all()
    assert (counts[:150] != saved.X).nnz == 0 and (saved.obsm["spatial"] == t.a.points).all()
    assert np.mean(saved.obs["transferred_region"].astype(str) == saved.obs["region"]) > 0.6
    assert saved.obs["partner"].iloc[0] == str(150 + found.partners[0])
    assert found.transfer("3") == pytest.approx(found.transfer(t.b.counts[:, 3]), nan_ok=True)


@pytest.mark.parametrize(("overlap", "least"), [(1, 0.8), (0.6, 0.75)])
def test_starmap_layers(made, data_dir, monkeypatch, overlap, least):
    monkeypatch.setattr(made, "DATA", data_dir)
    t = made.trial(
        made.starmap(1), made.starmap(2), np.random.default_rng(0), overlap=overlap, cut=0
    )
    found = aligned(t)
    assert np.mean((found.transfer(t.b.layers) == t.a.layers)[t.inside]) >= least
    assert overlap == 1 or roc_auc_score(t.inside, found.confidence) >= 0.8


@pytest.mark.parametrize("axes", ["xy", "XY"])
def test_a_file_with_places_and_genes_is_tissue_as_its_frame_is(axes, tmp_path):
    pandas, rng = require_extra("pandas"), np.random.default_rng(0)
    hills, frames = rng.uniform(size=(12, 2)), []
    for name in "ab":
        spots = rng.uniform(size=(100, 2)).round(4)
        counts = rng.poisson(1 + 30 * np.exp(-8 * ((spots[:, None] - hills) ** 2).sum(axis=2)))
        frame = pandas.DataFrame(counts).add_prefix("gene").assign(region="cortex")
        frame[[*axes]] = spots
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
        frames.append(frame)
    found = gromov.align(tmp_path / "a.csv", tmp_path / "b.csv")
    assert found.options["kind"] == "tissue"
    assert found.points == pytest.approx(gromov.align(*frames).points, abs=1e-3)
