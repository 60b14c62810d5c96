import networkx as nx
import numpy as np
import ot
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from reference import KINDS, assert_feasible, fgw_cost, node_distances, random_graph

from gromov import (
    Graph,
    fused_gromov_wasserstein,
    gromov_wasserstein,
    lower_bound,
    transport,
    wasserstein,
)

EFFORTS = ("fast", "balanced", "thorough")


@st.composite
def pairs(draw, data=("features", "labels")):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    options = {"weighted": draw(st.booleans()), "data": draw(st.sampled_from(data))}
    return [
        random_graph(rng, rng.integers(1, 12), draw(st.sampled_from(KINDS)), **options)
        for _ in range(2)
    ]


alphas = st.sampled_from([0, 1e-6, 0.3, 0.9, 1])


def clouds(n=12, m=15, seed=0):
    rng = np.random.default_rng(seed)
    return random_graph(rng, n), random_graph(rng, m)


@pytest.mark.parametrize("q", [1, 1.5, 2, 3])
@given(pairs(), alphas)
def test_cost_is_the_four_fold_sum_and_falls_with_effort_to_no_less_than_the_bound(q, pair, alpha):
    g, h = pair
    costs = []
    for effort in EFFORTS:
        result = fused_gromov_wasserstein(g, h, alpha=alpha, q=q, effort=effort, max_iterations=30)
        assert_feasible(result.plan, g.weights, h.weights)
        feature_cost = node_distances(g, h) ** q
        expected = fgw_cost(g, h, result.plan, alpha=alpha, q=q, feature_cost=feature_cost)
        assert result.cost == pytest.approx(expected, rel=1e-11, abs=0)
        assert result.distance == pytest.approx(result.cost ** (1 / q))
        costs.append(result.cost)
    assert costs[0] >= costs[1] >= costs[2] >= lower_bound(g, h, alpha=alpha, q=q) >= 0


@pytest.mark.parametrize("q", [1, 1.5, 2])
@given(pairs(), alphas)
def test_a_descent_ends_at_a_stationary_plan(q, pair, alpha):
    g, h = pair
    result = fused_gromov_wasserstein(g, h, alpha=alpha, q=q, effort="fast")
    plan = result.plan.toarray()
    loss = np.abs(g.structure[:, None, :, None] - h.structure[None, :, None, :]) ** q
    gradient = (1 - alpha) * node_distances(g, h) ** q + alpha * (
        np.einsum("ijkl,kl", loss, plan) + np.einsum("klij,kl->ij", loss, plan)
    )
    gap = np.sum(gradient * plan) - ot.emd2(g.weights.copy(), h.weights.copy(), gradient)
    is_vertex = result.plan.nnz < len(g) + len(h)
    assert result.converged
    assert gap <= (1e-7 if is_vertex else 1e-2) * max(result.cost, 1e-6)


@given(pairs(data=["features"]), st.sampled_from([1, 1.5, 2]))
def test_alpha_0_is_wasserstein_and_alpha_1_is_gromov_wasserstein(pair, q):
    g, h = pair
    expected = wasserstein(g.features, h.features, g.weights, h.weights, p=q).cost
    assert fused_gromov_wasserstein(g, h, alpha=0, q=q).cost == pytest.approx(expected, rel=1e-9)
    bare = [Graph(graph.structure, weights=graph.weights) for graph in pair]
    assert fused_gromov_wasserstein(g, h, alpha=1, q=q).cost == gromov_wasserstein(g, h, q=q).cost
    assert fused_gromov_wasserstein(*bare, q=q).cost == gromov_wasserstein(*bare, q=q).cost


@pytest.mark.parametrize("sizes", [(20, 25), (70, 50), (90, 100), (120, 130), (150, 170)])
def test_fast_reaches_pots_value_where_there_are_no_ties(sizes):
    """Only small graphs start where POT does. Larger ones end at other minima, within about 4%."""
    ratios = []
    for seed in range(1 if min(sizes) < 64 else 8):
        g, h = clouds(*sizes, seed)
        feature_cost = node_distances(g, h) ** 2
        expected = ot.gromov.fused_gromov_wasserstein2(feature_cost, g.structure, h.structure)
        ratios.append(fused_gromov_wasserstein(g, h, effort="fast").cost / expected)
    assert np.mean(ratios) <= (1.002 if min(sizes) < 64 else 1.025)
    assert ratios[0] >= 0.998 or min(sizes) >= 64


def test_feature_options():
    g, h = clouds()
    distances = node_distances(g, h)
    for options, feature_cost in [
        ({"feature_power": 1}, distances),
        ({"feature_power": 0.7}, distances**0.7),
        ({"feature_cost": distances**3}, distances**3),
        ({"feature_cost": scipy.sparse.csr_array(distances > 1)}, distances > 1),
    ]:
        result = fused_gromov_wasserstein(g, h, **options)
        expected = fgw_cost(g, h, result.plan, alpha=0.5, feature_cost=feature_cost)
        assert result.cost == pytest.approx(expected, rel=1e-12)


def test_features_come_before_labels_unless_asked():
    g = Graph([[0]], features=[1.0], labels=["C"])
    h = Graph([[0]], features=[4.0], labels=["N"])
    assert fused_gromov_wasserstein(g, h, alpha=0).cost == 9
    assert fused_gromov_wasserstein(g, h, alpha=0, feature_metric="hamming").cost == 1


def test_weak_structure_breaks_the_ties_between_labels():
    g, h = (Graph(cloud.structure, labels=np.arange(12) % 2) for cloud in clouds(12, 12))
    arbitrary = fgw_cost(g, h, transport(node_distances(g, h)).plan)
    for alpha in (1e-6, 1e-10):
        assert fused_gromov_wasserstein(g, h, alpha=alpha).cost / alpha < 0.8 * arbitrary


@pytest.mark.parametrize("q", [1, 2])
@pytest.mark.parametrize("scale", [1e-6, 1e-40, 1e9])
def test_answer_scales_with_the_structure(scale, q):
    g, h = clouds()
    scaled = gromov_wasserstein(Graph(g.structure * scale), Graph(h.structure * scale), q=q)
    assert scaled.distance / scale == pytest.approx(gromov_wasserstein(g, h, q=q).distance, 1e-9)


@pytest.mark.parametrize("effort", EFFORTS)
def test_a_rotated_copy_costs_nothing_and_never_less(effort):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(40, 3))
    rotated = rng.permutation(points @ np.linalg.qr(rng.normal(size=(3, 3)))[0])
    result = gromov_wasserstein(
        Graph.from_points(points), Graph.from_points(rotated), effort=effort
    )
    assert 0 <= result.distance < 1e-14


def test_nodes_without_weight_are_ignored():
    g, h = clouds()
    padded = Graph(g.structure, features=g.features, weights=np.arange(12) >= 3)
    cut = Graph(g.structure[3:, 3:], features=g.features[3:])
    result = fused_gromov_wasserstein(padded, h)
    assert result.cost == fused_gromov_wasserstein(cut, h).cost
    assert_feasible(result.plan, padded.weights, h.weights)


@pytest.mark.parametrize(
    ("g", "h", "expected"),
    [
        (nx.empty_graph(1), nx.path_graph(2), 1 / 2),
        (nx.empty_graph(4), nx.complete_graph(4), 12 / 16),
        (nx.complete_graph(20), nx.complete_graph(40), 1 / 40),
        (nx.complete_graph(10), nx.petersen_graph(), 6 / 10),
    ],
)
def test_degenerate_graphs(g, h, expected):
    for effort in EFFORTS:
        result = gromov_wasserstein(Graph.from_networkx(g), Graph.from_networkx(h), effort=effort)
        assert result.cost == pytest.approx(expected)
        assert result.converged


def test_an_optimum_inside_the_polytope_is_reached():
    """A ring and the negative of a ring are best matched by the product of their weights."""
    g, h = (Graph.from_networkx(nx.cycle_graph(size)) for size in (5, 6))
    h = Graph(-h.structure)
    expected = fgw_cost(g, h, np.outer(g.weights, h.weights))
    assert gromov_wasserstein(g, h, effort="fast").cost == pytest.approx(expected, rel=1e-6)


def test_the_iteration_limit_leaves_a_feasible_plan():
    g, h = clouds(40, 50)
    result = gromov_wasserstein(g, h, effort="fast", max_iterations=2)
    assert (result.converged, result.iterations) == (False, 2)
    assert_feasible(result.plan, g.weights, h.weights)
    assert result.cost == pytest.approx(fgw_cost(g, h, result.plan))


@pytest.mark.parametrize("q", [1, 2])
def test_init_is_the_start(q):
    g, h = clouds(25, 22)
    best = gromov_wasserstein(g, h, q=q, effort="thorough")
    assert gromov_wasserstein(g, h, q=q, effort="fast").cost > best.cost * 1.001
    for init in (best.plan, best.plan.toarray()):
        restarted = gromov_wasserstein(g, h, q=q, effort="fast", init=init)
        assert restarted.cost == pytest.approx(best.cost)
    product = np.outer(g.weights, h.weights)
    from_product = gromov_wasserstein(g, h, q=q, effort="fast", init=product)
    assert from_product.cost == pytest.approx(fgw_cost(g, h, from_product.plan, q=q))
    assert from_product.cost < fgw_cost(g, h, product, q=q)


@pytest.mark.parametrize("q", [1, 1.5, 2])
def test_lower_bound_is_memolis_third(q):
    rng = np.random.default_rng(4)
    g, h = (random_graph(rng, size, weighted=True) for size in (7, 9))
    a, b = g.weights.copy(), h.weights.copy()
    rows = [[ot.wasserstein_1d(x, y, a, b, p=q) for y in h.structure] for x in g.structure]
    expected = ot.emd2(a, b, 0.7 * node_distances(g, h) ** q + 0.3 * np.array(rows))
    assert lower_bound(g, h, alpha=0.3, q=q) == pytest.approx(expected, rel=1e-9)


def test_the_search_stops_when_the_bound_is_met():
    two_points = Graph([[0, 1], [1, 0]]), Graph([[0, 3], [3, 0]])
    assert lower_bound(*two_points) == pytest.approx(2)
    assert gromov_wasserstein(*two_points, effort="thorough").iterations < 10


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"alpha": 2}, ValueError, "alpha must be between 0 and 1"),
        ({"alpha": np.nan}, ValueError, "alpha must be between 0 and 1"),
        ({"alpha": "0.5"}, TypeError, "alpha must be a number"),
        ({"alpah": 0.5}, TypeError, "alpah"),
        ({"q": 0.5}, ValueError, "q must be"),
        ({"q": 5000}, ValueError, "overflows at q = 5000"),
        ({"effort": "best"}, ValueError, "effort must be one of 'fast'"),
        ({"seed": -1}, ValueError, "seed must be between"),
        ({"max_iterations": 0}, ValueError, "max_iterations must be"),
        ({"feature_power": 0}, ValueError, "feature_power must be"),
        ({"feature_metric": "hamming"}, ValueError, "g has no labels"),
        ({"feature_cost": np.ones((1, 3))}, ValueError, r"feature_cost has shape \(1, 3\)"),
        ({"feature_cost": -np.eye(2, 3)}, ValueError, r"feature_cost\[0, 0\] is negative"),
        ({"feature_cost": np.eye(2, 3) * np.nan}, ValueError, r"feature_cost\[0, 0\] is NaN"),
        ({"feature_cost": np.eye(2, 3), "feature_power": 1}, ValueError, "used as it is"),
        ({"init": np.ones((3, 2))}, ValueError, r"init has shape \(3, 2\)"),
        ({"init": np.eye(2, 3) / 2}, ValueError, "init is not a plan.*column 2"),
        ({"init": np.eye(2, 3) * np.nan}, ValueError, r"init\[0, 0\] is NaN"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        fused_gromov_wasserstein(*clouds(2, 3), **options)


def test_graphs_that_do_not_go_together_are_named():
    plain, flat = Graph([[0]], name="plain"), Graph([[0]], features=[1], name="flat")
    with pytest.raises(ValueError, match="graph 'plain' has no features"):
        fused_gromov_wasserstein(flat, plain)
    with pytest.raises(ValueError, match="h has features with 2 columns, but graph 'flat' has 1"):
        fused_gromov_wasserstein(flat, Graph([[0]], features=[[1, 2]]))
    with pytest.raises(ValueError, match="the graphs have neither"):
        fused_gromov_wasserstein(plain, plain, alpha=0.5)
    with pytest.raises(TypeError, match=r"h must be a gromov\.Graph, not numpy\.ndarray"):
        gromov_wasserstein(plain, np.eye(2))


@pytest.mark.parametrize("q", [2, 3, 4])
def test_a_matched_outlier_does_not_drown_the_cost(q):
    clouds = np.random.default_rng(1).normal(size=(2, 6, 2))
    clouds[:, 0] = 1e5, 0
    g, h = map(Graph.from_points, clouds)
    result = gromov_wasserstein(g, h, q=q)
    assert result.cost == pytest.approx(fgw_cost(g, h, result.plan, q=q), rel=1e-11)
