"""Unbalanced GW and FGW."""

import json
import zipfile

import numpy as np
import ot
import pytest
import scipy.special
from hypothesis import given
from hypothesis import strategies as st
from reference import KINDS, node_distances, random_graph, renumbered
from scipy.special import kl_div, xlogy

import gromov.pot
from gromov import Graph, fused_gromov_wasserstein, gromov_wasserstein, pairwise, transfer

PENALTIES = [(1, 1), (0.3, 5), (np.inf, 0.5), (2, np.inf)]


def divergence(x, weights):
    return kl_div(np.multiply.outer(x, x), np.multiply.outer(weights, weights)).sum()


def brute_force_cost(g, h, plan, penalties, q=2):
    loss = np.abs(g.structure[:, None, :, None] - h.structure[None, :, None, :]) ** q
    cost = np.sum(node_distances(g, h) ** q * plan) + np.einsum("ijkl,ij,kl", loss, plan, plan)
    sums = plan.sum(axis=1), plan.sum(axis=0)
    return cost / 2 + sum(
        penalty * divergence(own, graph.weights)
        for penalty, own, graph in zip(penalties, sums, (g, h), strict=True)
        if penalty < np.inf
    )


def objective(g, h, result, regularization):
    plan = result.plan.toarray()
    mass, entropy = plan.sum(), xlogy(plan, plan / np.outer(g.weights, h.weights)).sum()
    return result.cost + regularization / 2 * (2 * mass * entropy - mass**2 + 1)


@pytest.mark.parametrize("regularization", [0, 1e-9, 0.3])
@given(st.integers(0, 2**32), st.sampled_from(KINDS), st.sampled_from(PENALTIES), st.booleans())
def test_costs_are_the_plans_and_fall_with_effort(regularization, seed, kind, penalties, squared):
    rng = np.random.default_rng(seed)
    g, h = (random_graph(rng, rng.integers(1, 8), kind, weighted=True) for _ in "gh")
    options = {"marginal_penalty": penalties, "regularization": regularization, "q": 1 + squared}
    costs = []
    for effort in ("fast", "balanced", "thorough"):
        result = fused_gromov_wasserstein(g, h, effort=effort, max_iterations=30, **options)
        plan = result.plan.toarray()
        assert plan.min() >= 0
        for penalty, axis, graph in zip(penalties, (1, 0), (g, h), strict=True):
            if penalty == np.inf:
                np.testing.assert_allclose(plan.sum(axis=axis), graph.weights, atol=1e-12)
        expected = brute_force_cost(g, h, plan, penalties, options["q"])
        assert result.cost == pytest.approx(expected, rel=1e-9)
        costs.append(result.cost)
    assert costs[0] >= costs[1] >= costs[2]


@pytest.mark.parametrize("regularization", [0, 0.2])
@pytest.mark.parametrize("kind", ["points", "directed"])
def test_no_small_change_of_the_plan_lowers_the_objective(regularization, kind):
    rng = np.random.default_rng(0)
    g, h = (random_graph(rng, size, kind, weighted=True) for size in (6, 5))
    result = fused_gromov_wasserstein(g, h, marginal_penalty=(1, 3), regularization=regularization)
    plan = result.plan.toarray()

    def value(plan):
        entropy = divergence(plan, np.outer(g.weights, h.weights))
        return brute_force_cost(g, h, plan, (1, 3)) + regularization / 2 * entropy

    assert result.converged
    assert plan.sum() > 0.3
    for change in np.eye(plan.size).reshape(-1, *plan.shape):
        for step in (1e-3, -1e-3):
            assert value(np.maximum(plan + step * change, 0)) > value(plan) - 1e-6


def test_pot_stays_at_our_plan_and_gives_it_our_objective():
    rng = np.random.default_rng(1)
    g, h = random_graph(rng, 12, weighted=True), random_graph(rng, 15, weighted=True)
    result = fused_gromov_wasserstein(g, h, alpha=0.25, marginal_penalty=(2, 3), regularization=0.4)
    # The docs' conversion: divide by alpha, and halve the regularization.
    plan, _, log = ot.gromov.fused_unbalanced_gromov_wasserstein(
        *map(np.array, (g.structure, h.structure, g.weights, h.weights)),
        reg_marginals=(8, 12),
        epsilon=0.8,
        alpha=3,
        M=node_distances(g, h) ** 2,
        unbalanced_solver="sinkhorn",
        init_pi=result.plan.toarray(),
        log=True,
    )
    np.testing.assert_allclose(result.plan.toarray(), plan, atol=1e-6)
    assert objective(g, h, result, 0.4) == pytest.approx(log["fugw_cost"] / 4, rel=1e-6)


@pytest.mark.parametrize("regularization", [0, 0.05])
@pytest.mark.parametrize("size", [20, 70])
def test_no_exact_step_raises_the_objective(size, regularization):
    rng = np.random.default_rng(2)
    g, h = random_graph(rng, size), random_graph(rng, size + 3)
    options = {"marginal_penalty": 1, "regularization": regularization, "effort": "fast"}
    options["init"] = np.outer(g.weights, h.weights)  # So that there is one descent.
    results = [fused_gromov_wasserstein(g, h, max_iterations=k, **options) for k in range(1, 15)]
    values = [objective(g, h, result, regularization) for result in results]
    assert np.diff(values).max() <= 1e-9
    assert values[-1] < values[0]


@pytest.mark.parametrize("steps", [1, 2, 5, 10])
def test_steps_of_low_rank_never_end_above_their_start(steps):
    rng = np.random.default_rng(2)
    g, h = random_graph(rng, 100), random_graph(rng, 103)
    options = {"marginal_penalty": 1, "regularization": 0.05, "effort": "fast"}
    start = fused_gromov_wasserstein(g, h, tolerance=1e-4, **options)
    end = fused_gromov_wasserstein(g, h, init=start.plan, max_iterations=steps, **options)
    assert objective(g, h, end, 0.05) <= objective(g, h, start, 0.05) + 1e-12


@pytest.mark.parametrize("penalty", [1e5, 1e12, 1e200])
def test_a_large_penalty_gives_the_balanced_answer(penalty):
    rng = np.random.default_rng(3)
    g, h = random_graph(rng, 12, weighted=True), random_graph(rng, 10, weighted=True)
    balanced = fused_gromov_wasserstein(g, h, regularization=0.2)
    result = fused_gromov_wasserstein(g, h, regularization=0.2, marginal_penalty=penalty)
    assert result.cost == pytest.approx(balanced.cost, rel=1e-4)
    np.testing.assert_allclose(result.plan.toarray(), balanced.plan.toarray(), atol=1e-4)

    sparse = fused_gromov_wasserstein(g, h, marginal_penalty=penalty)
    assert sparse.cost <= fused_gromov_wasserstein(g, h).cost * (1 + 1e-6)
    assert sparse.cost == pytest.approx(
        brute_force_cost(g, h, sparse.plan.toarray(), (0, 0)), rel=1e-4
    )


@pytest.mark.parametrize("regularization", [1e-280, 1e-12, 1e-4])
def test_a_tiny_regularization_gives_nearly_the_answer_without(regularization):
    rng = np.random.default_rng(4)
    g, h = random_graph(rng, 20, weighted=True), random_graph(rng, 23, weighted=True)
    result = gromov_wasserstein(g, h, marginal_penalty=0.5, regularization=regularization)
    assert result.converged
    assert result.cost == pytest.approx(gromov_wasserstein(g, h, marginal_penalty=0.5).cost, 1e-2)


def test_outliers_get_no_mass():
    rng = np.random.default_rng(5)
    shape = rng.normal(size=(18, 2))
    g, h = Graph.from_points(np.vstack([shape, [[20, 20]]])), Graph.from_points(shape)
    plan = gromov_wasserstein(g, h, marginal_penalty=(0.5, np.inf)).plan.toarray()
    assert plan[18].sum() < 1e-9
    assert plan.trace() > 0.9


def test_nothing_is_matched_where_the_features_cost_more_than_the_penalty():
    g, h = (Graph(1 - np.eye(3), features=np.full((3, 1), value)) for value in (0, 10))
    result = fused_gromov_wasserstein(g, h, marginal_penalty=(1, 2), regularization=0.1)
    assert (result.plan.nnz, result.cost) == (0, 3)


@pytest.mark.parametrize("penalties", PENALTIES, ids=str)
def test_pairwise_has_the_bits_of_single_solves_in_any_numbering(penalties):
    rng = np.random.default_rng(6)
    graphs = [random_graph(rng, size, "edges", data="labels") for size in (7, 5, 7, 6)]
    copies = [renumbered(graph, rng) for graph in graphs]
    options = {"marginal_penalty": penalties, "regularization": 0.1}
    singles = [[fused_gromov_wasserstein(g, h, **options).cost for h in graphs] for g in copies]
    np.testing.assert_array_equal(pairwise(graphs, alpha=0.5, **options).cost, singles)


def test_a_result_serves_as_init():
    rng = np.random.default_rng(7)
    g, h = random_graph(rng, 12), random_graph(rng, 9)
    options = {"marginal_penalty": 0.5, "regularization": 0.05}
    best = gromov_wasserstein(g, h, effort="thorough", **options)
    again = gromov_wasserstein(g, h, effort="fast", init=best.plan, **options)
    assert again.cost == pytest.approx(best.cost, rel=1e-5)


def test_a_store_keeps_the_penalties_as_plain_json(tmp_path):
    pytest.importorskip("zarr")
    rng = np.random.default_rng(8)
    graphs = [random_graph(rng, size) for size in (4, 5, 6)]
    options = {"marginal_penalty": (1, np.inf), "regularization": 0.1}
    for _ in ("fills", "loads"):
        stored = pairwise(graphs, out=tmp_path / "a.zarr", **options)
        np.testing.assert_array_equal(stored.cost, pairwise(graphs, **options).cost)
    text = (tmp_path / "a.zarr" / "zarr.json").read_text()
    assert '"marginal_penalty": [1.0, null]' in json.dumps(json.loads(text))
    with pytest.raises(ValueError, match="marginal_penalty"):
        pairwise(graphs, out=tmp_path / "a.zarr", marginal_penalty=1, regularization=0.1)


@pytest.mark.parametrize(
    "options",
    [
        {"marginal_penalty": 1, "regularization": 0.1},
        {"marginal_penalty": (1, np.inf), "regularization": 0.1},
        {"marginal_penalty": 1},
        {"mass": 0.8, "regularization": 0.1},
    ],
    ids=str,
)
def test_an_outlier_gets_no_label(options):
    points = np.random.default_rng(0).normal(size=(20, 2))
    g, h = Graph.from_points([*points, [9, 9]]), Graph.from_points(points)
    labels = transfer(fused_gromov_wasserstein(g, h, **options).plan, ["cell"] * 20)
    assert labels[-1] is None
    assert list(labels).count("cell") >= 17


@pytest.mark.filterwarnings("ignore:.*:UserWarning:ot")
@pytest.mark.parametrize("rare", range(5))
def test_the_fast_search_is_no_worse_than_pots_descent_on_cells(data_dir, rare):
    with zipfile.ZipFile(data_dir / "cells" / "snare.zip") as archive:
        kinds = ("atac", "rna")
        x, y = (np.load(archive.open(f"SNAREseq_{kind}_feat.npy"))[::4] for kind in kinds)
        types = np.loadtxt(archive.open("SNAREseq_rna_types.txt"))[::4]
    own = np.flatnonzero(types == rare)
    x = np.delete(x, np.delete(own, slice(None, None, 5)), axis=0)
    hops = (Graph.from_points(z, neighbors=25, metric="correlation").structure for z in (x, y))
    C1, C2 = (each / each.max() for each in hops)
    options = {"reg_marginals": 0.01, "epsilon": 2.5e-3, "unbalanced_solver": "sinkhorn"}
    ours, pots = (
        module.gromov.fused_unbalanced_gromov_wasserstein2(C1, C2, **options)
        for module in (gromov.pot, ot)
    )
    assert ours <= 1.003 * pots


@pytest.mark.filterwarnings("ignore:.*:UserWarning:ot")
@pytest.mark.parametrize("neighbors", [25, 45])
def test_entropic_gw_is_no_worse_than_pots_on_cells(data_dir, neighbors):
    with zipfile.ZipFile(data_dir / "cells" / "snare.zip") as archive:
        cells = [np.load(archive.open(f"SNAREseq_{k}_feat.npy"))[::4] for k in ("atac", "rna")]
    hops = (Graph.from_points(z, neighbors=neighbors, metric="correlation") for z in cells)
    C1, C2 = (each.structure / each.structure.max() for each in hops)

    def objective(module):
        plan = module.gromov.entropic_gromov_wasserstein(C1, C2, epsilon=5e-3)
        cost = np.mean(C1**2) + np.mean(C2**2) - 2 * np.vdot(C1 @ plan @ C2, plan)
        return cost + 5e-3 * scipy.special.xlogy(plan, plan * plan.size).sum()

    assert objective(gromov.pot) <= 1.003 * objective(ot)
