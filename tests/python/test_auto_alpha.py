"""alpha="auto", against its definition."""

import itertools
import pickle

import numpy as np
import pytest
from conftest import require_extra
from scipy.spatial.distance import cdist

import gromov
from gromov import Graph
from gromov._solve.choices import balanced
from gromov._solve.options import Options
from gromov.cli._main import main


def cloud(size, seed, order=slice(None), **options):
    rng = np.random.default_rng(seed)
    points, features, weights = rng.random((size, 2)), rng.random((size, 3)), rng.random(size)
    return Graph.from_points(
        7 * points[order], features=features[order], weights=weights[order], **options
    )


GRAPHS = [cloud(size, seed) for seed, size in enumerate([6, 9, 7, 12])]


def alpha_of(g, h, **options):
    return gromov.fused_gromov_wasserstein(g, h, alpha="auto", effort="fast", **options).alpha


@pytest.mark.parametrize(("q", "metric"), [(2, "euclidean"), (1, "euclidean"), (3, "cosine")])
def test_the_terms_are_equal_for_random_plans(q, metric):
    nodes = structure = 0
    for g, h in itertools.product(GRAPHS, repeat=2):
        plan = np.outer(g.weights, h.weights)
        nodes += (plan * cdist(g.features, h.features, metric) ** (1 if q == 3 else q)).sum()
        gaps = abs(g.structure[:, None, :, None] - h.structure[None, :, None, :]) ** q
        structure += np.einsum("ijkl,ij,kl", gaps, plan, plan)
    alpha = gromov.pairwise(GRAPHS, alpha="auto", q=q, feature_metric=metric).alpha
    assert (1 - alpha) * nodes == pytest.approx(alpha * structure, rel=0.006)


def test_all_pairs_of_a_call_have_the_alpha_that_it_reports(tmp_path):
    result = gromov.pairwise(GRAPHS, alpha="auto")
    np.testing.assert_array_equal(result.cost, gromov.pairwise(GRAPHS, alpha=result.alpha).cost)
    assert gromov.pairwise(GRAPHS[:2], GRAPHS[::-1], alpha="auto").alpha == result.alpha
    assert gromov.nearest(GRAPHS[0], GRAPHS, 1, alpha="auto").alpha == result.alpha
    require_extra("zarr")
    for _ in range(2):
        stored = gromov.pairwise(GRAPHS, alpha="auto", out=tmp_path / "run.zarr")
        np.testing.assert_array_equal(stored.cost, result.cost)
        assert stored.alpha == pickle.loads(pickle.dumps(stored)).alpha == result.alpha


@pytest.mark.parametrize("options", [{}, {"neighbors": 6}])
def test_a_sample_of_large_graphs_ignores_all_order_and_is_near_the_whole(options):
    def alpha(g, h):
        return balanced(Options(alpha="auto"), [g, h], None).alpha

    g, h = cloud(1100, 0, **options), cloud(1200, 1, **options)
    shuffled = cloud(1100, 0, np.random.default_rng(2).permutation(1100), **options)
    assert alpha(g, h) == alpha(h, shuffled)
    whole = (Graph(x.structure, features=x.features, weights=x.weights) for x in (g, h))
    assert alpha(g, h) == pytest.approx(alpha(*whole), rel=0.15)


def test_the_unit_of_length_changes_no_plan():
    g, h = GRAPHS[1], GRAPHS[3]
    large = [Graph(1e3 * x.structure, features=x.features, weights=x.weights) for x in (g, h)]
    plans = [gromov.fused_gromov_wasserstein(*p, alpha="auto").plan for p in ((g, h), large)]
    np.testing.assert_allclose(plans[0].toarray(), plans[1].toarray(), atol=1e-12)


def in_unit(unit, seed, kind):
    rng = np.random.default_rng(seed)
    points, data = unit * rng.random((30, 2)), {"features": rng.poisson(20, (30, 4))}
    if kind == "edges":
        edges = np.column_stack([np.arange(1, 30), rng.integers(np.arange(1, 30))])
        return Graph.from_edges(edges, lengths=points[1:, 0], **data)
    if kind == "matrix":
        return Graph(cdist(points, points), **data)
    return Graph.from_points(points, structure=kind, **data)


@pytest.mark.parametrize("unit", [1e-30, 1e-8, 1e-6, 2e6, 1e12, 1e30])
@pytest.mark.parametrize("kind", ["euclidean", "sqeuclidean", "edges", "matrix"])
@pytest.mark.parametrize("options", [{}, {"feature_metric": "kl"}], ids=str)
def test_an_extreme_unit_changes_no_plan(unit, kind, options):
    usual, extreme = ([in_unit(each, seed, kind) for seed in (0, 1)] for each in (1, unit))
    expected, found = (
        gromov.fused_gromov_wasserstein(*pair, alpha="auto", **options) for pair in (usual, extreme)
    )
    np.testing.assert_allclose(found.plan.toarray(), expected.plan.toarray(), atol=1e-9)


def test_costs_in_a_tiny_unit_are_those_of_the_callers_problem():
    """The terms have the same say, so all costs shrink as the structure's weight times its size."""
    usual, tiny = ([in_unit(unit, seed, "euclidean") for seed in (0, 1)] for unit in (1, 1e-9))
    shrunk = 1e-18 / alpha_of(*usual)

    def costs(pair, unit):
        result = gromov.fused_gromov_wasserstein(*pair, alpha="auto")
        soft = {"regularization": 0.01 * unit, "marginal_penalty": 0.1 * unit}
        return [
            result.cost,
            result.distance**2,
            gromov.fused_gromov_wasserstein(*pair, alpha="auto", **soft).cost,
            gromov.lower_bound(*pair, alpha="auto"),
            gromov.node_costs(*pair, result.plan, alpha="auto").g.sum(),
        ]

    np.testing.assert_allclose(np.divide(costs(tiny, shrunk), shrunk), costs(usual, 1), rtol=0.01)
    with pytest.raises(ValueError, match="scale the lengths up or the features down"):
        gromov.pairwise(tiny, length_scale=1)


def test_results_report_the_alpha_in_every_case():
    g, h = GRAPHS[:2]
    bare = Graph(g.structure)
    alike = Graph(g.structure, labels=["C"] * len(g))
    assert (alpha_of(bare, bare), alpha_of(alike, alike)) == (1, 0.5)
    assert gromov.match(g, h, alpha="auto").alpha == alpha_of(g, h) == alpha_of(h, g)
    assert (gromov.fused_gromov_wasserstein(g, h).alpha, gromov.gromov_wasserstein(g, h).alpha) == (
        0.5,
        1,
    )
    assert gromov.pairwise([bare]).alpha == 1
    assert gromov.match(bare, bare, feature_cost=np.eye(6), alpha=None).alpha == 0.5
    alpha = alpha_of(bare, bare, feature_cost=np.full((6, 6), 3))
    assert (1 - alpha) * 3 == pytest.approx(alpha * 2 * bare.structure.var(), rel=0.006)


def test_a_command_notes_the_number(tmp_path, capsys):
    gromov.write(GRAPHS[:2], tmp_path / "two.graphml")
    for command in (["distance"], ["match"], ["pairwise"], ["nearest", "-k", "1"]):
        assert main([*command, str(tmp_path / "two.graphml"), "--alpha", "auto"]) == 0
        assert f"options: --alpha {alpha_of(*GRAPHS[:2])} " in capsys.readouterr().err
