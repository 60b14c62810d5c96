"""Cosine, correlation and KL between features, against SciPy."""

import zipfile

import numpy as np
import pytest
from conftest import require_extra
from scipy.spatial.distance import cdist
from scipy.stats import entropy

import gromov
from gromov import Graph

METRICS = ["cosine", "correlation", "kl"]


def tissue(size, seed, genes=150):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.gamma(0.5, 4, (size, genes)))
    return Graph.from_points(rng.random((size, 2)), features=counts)


def node_cost(g, h, metric):
    if metric != "kl":
        return cdist(g.features, h.features, metric)
    return entropy(g.features[:, None] + 0.01, h.features[None] + 0.01, axis=2)


def cost_of(plan, g, h, matrix, alpha=0.5):
    gaps = (g.structure[:, None, :, None] - h.structure[None, :, None, :]) ** 2
    return (1 - alpha) * (matrix * plan).sum() + alpha * np.einsum("ijkl,ij,kl", gaps, plan, plan)


GRAPHS = [tissue(size, seed) for seed, size in enumerate([9, 6, 9, 12])]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("power", [None, 2])
@pytest.mark.parametrize(("g", "h"), [GRAPHS[:2], GRAPHS[1::-1], GRAPHS[::2], GRAPHS[2::-2]])
def test_costs_are_those_of_scipys_matrix(g, h, metric, power):
    options = {"feature_metric": metric, "feature_power": power}
    matrix = node_cost(g, h, metric) ** (power or 1)
    result = gromov.fused_gromov_wasserstein(g, h, **options)
    assert result.cost == pytest.approx(cost_of(result.plan.toarray(), g, h, matrix))
    bound = gromov.lower_bound(g, h, feature_cost=matrix)
    assert gromov.lower_bound(g, h, **options) == pytest.approx(bound)
    matched = gromov.match(g, h, alpha=0.5, **options)
    plan = np.zeros_like(matrix)
    plan[tuple(np.transpose(matched.pairs))] = 1 / min(len(g), len(h))
    assert matched.cost == pytest.approx(cost_of(plan, g, h, matrix))


@pytest.mark.parametrize("metric", METRICS)
def test_a_matrix_holds_each_ordered_pair(metric, tmp_path):
    expected = np.array(
        [
            [gromov.fused_gromov_wasserstein(g, h, feature_metric=metric).cost for h in GRAPHS]
            for g in GRAPHS
        ]
    )
    assert (expected == expected.T).all() == (metric != "kl")
    assert not expected.diagonal().any()
    np.testing.assert_array_equal(
        gromov.pairwise(GRAPHS, alpha=0.5, feature_metric=metric).cost, expected
    )
    nearest = gromov.nearest(None, GRAPHS, 2, alpha=0.5, feature_metric=metric)
    np.testing.assert_array_equal(nearest.cost, np.sort(expected)[:, 1:3])
    require_extra("zarr")
    stored = gromov.pairwise(GRAPHS, alpha=0.5, feature_metric=metric, out=tmp_path / "run.zarr")
    np.testing.assert_array_equal(stored.cost, expected)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seeds", [(0, 1), (1, 0)])
def test_the_multiscale_cost_is_true_and_near_the_least(metric, seeds):
    g, h = (tissue(400, seed, genes=12) for seed in seeds)
    options = {"feature_metric": metric, "alpha": 0, "effort": "fast"}
    result = gromov.fused_gromov_wasserstein(g, h, method="multiscale", **options)
    matrix = node_cost(g, h, metric)
    assert result.cost == pytest.approx((matrix * result.plan).sum())
    least = gromov.transport(matrix).cost
    assert result.cost - least < 0.1 * (matrix.mean() - least)


@pytest.mark.parametrize("metric", METRICS)
def test_the_numbering_changes_no_bit(metric):
    g, h = GRAPHS[:2]
    turned = Graph.from_points(g.points[::-1], features=g.features[::-1])
    costs = {gromov.fused_gromov_wasserstein(x, h, feature_metric=metric).cost for x in (g, turned)}
    assert len(costs) == 1


def test_a_negative_count_is_named_unless_it_has_no_weight():
    bad, idle = (
        Graph.from_points([0, 1], features=[[1, 2], [1, -2]], weights=[1, weight], name="a")
        for weight in (1, 0)
    )
    with pytest.raises(ValueError, match=r"'a' has a negative feature \(-2\) in row 1"):
        gromov.fused_gromov_wasserstein(bad, bad, feature_metric="kl")
    assert gromov.match(idle, idle, feature_metric="kl").cost == 0


@pytest.mark.parametrize("method", ["dense", "multiscale"])
@pytest.mark.parametrize(
    ("metric", "level"), [("cosine", 0), ("correlation", 0), ("correlation", 0.1)]
)
def test_a_constant_node_is_unrelated_to_all_that_vary(metric, level, method):
    g = GRAPHS[0]
    flat = np.full((2, g.features.shape[1]), level)
    options = {"feature_metric": metric, "alpha": 0, "method": method}
    constant = Graph.from_points([0, 1], features=flat)
    assert gromov.fused_gromov_wasserstein(constant, g, **options).cost == pytest.approx(1)
    mixed = Graph.from_points([0, 1], features=[flat[0], g.features[0]])
    assert gromov.fused_gromov_wasserstein(constant, mixed, **options).cost == pytest.approx(0.5)


def test_one_feature_has_no_correlation():
    g = Graph.from_points([0, 1], features=[1, 2])
    with pytest.raises(ValueError, match="only one feature"):
        gromov.fused_gromov_wasserstein(g, g, feature_metric="correlation")


@pytest.mark.parametrize("metric", METRICS)
def test_what_moves_features_refuses(metric):
    with pytest.raises(ValueError, match=f"feature_metric '{metric}'"):
        gromov.barycenter(GRAPHS, feature_metric=metric)
    with pytest.raises(ValueError, match=f"feature_metric '{metric}'"):
        gromov.GraphKMeans(2, feature_metric=metric).fit(GRAPHS)


def test_gradients_refuse():
    require_extra("torch")
    differentiable = require_extra("gromov.torch").fused_gromov_wasserstein
    with pytest.raises(ValueError, match="a gradient cannot use feature_metric 'cosine'"):
        differentiable(*GRAPHS[:2], feature_metric="cosine")
    with pytest.raises(ValueError, match="alpha must be a number here"):
        differentiable(*GRAPHS[:2], alpha="auto")


def test_named_features_are_cut_to_the_common_ones():
    frame = require_extra("pandas").DataFrame
    g, h = GRAPHS[:2]

    def with_genes(graph, genes, prefix="gene"):
        names = [f"{prefix}{k}" for k in genes] if prefix else None
        return Graph.from_points(
            graph.points, features=frame(graph.features[:, genes], None, names)
        )

    def cost(g, h):
        return gromov.fused_gromov_wasserstein(g, h, feature_metric="kl").cost

    expected = cost(with_genes(g, range(40, 100)), with_genes(h, range(40, 100)))
    with pytest.warns(UserWarning, match="the 60 features .* in common, of 100 to 110 each"):
        found = cost(with_genes(g, range(100)), with_genes(h, range(149, 39, -1)))
    assert found == pytest.approx(expected)
    with pytest.raises(ValueError, match=r"no feature name in common.*'ENSG0'.*'gene0'"):
        cost(with_genes(g, range(9)), with_genes(h, range(9), "ENSG"))
    with pytest.raises(ValueError, match="features with 8 columns, but g has 9"):
        cost(with_genes(g, range(9), None), with_genes(h, range(8), None))


def test_a_feature_cost_may_round_to_just_below_zero():
    g = Graph.from_points([0, 1])
    assert gromov.fused_gromov_wasserstein(g, g, feature_cost=[[-2e-12, 1], [1, 0]]).cost == 0
    with pytest.raises(ValueError, match=r"feature_cost\[0, 0\] is negative"):
        gromov.fused_gromov_wasserstein(g, g, feature_cost=[[-1e-6, 1], [1, 0]])


def test_kl_is_pastes_cost_on_real_slices(data_dir):
    pd, ot = require_extra("pandas"), require_extra("ot")
    with zipfile.ZipFile(data_dir / "cells" / "breast_cancer_slices.zip") as files:
        counts = [pd.read_csv(files.open(f"slice{k}.csv"), index_col=0) for k in (1, 2)]
        spots = [np.loadtxt(files.open(f"slice{k}_coor.csv"), delimiter=",") for k in (1, 2)]
    g, h = (Graph.from_points(xy, features=own) for xy, own in zip(spots, counts, strict=True))
    genes = counts[0].columns.intersection(counts[1].columns)
    a, b = (own[genes].to_numpy() + 0.01 for own in counts)
    a, b = a / a.sum(axis=1, keepdims=True), b / b.sum(axis=1, keepdims=True)
    matrix = (a * np.log(a)).sum(axis=1, keepdims=True) - a @ np.log(b).T
    with pytest.warns(UserWarning, match=f"the {len(genes)} features"):
        result = gromov.fused_gromov_wasserstein(g, h, alpha=0.1, feature_metric="kl")
    shares = gromov.node_costs(g, h, result.plan, alpha=0.1, feature_cost=matrix)
    assert result.cost == pytest.approx(shares.g.sum())
    assert result.cost <= ot.fused_gromov_wasserstein2(matrix, g.structure, h.structure, alpha=0.1)
