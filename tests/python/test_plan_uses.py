"""transfer, superpose and node_costs, against their formulas and SciPy."""

import numpy as np
import pytest
import scipy.sparse
from conftest import require_extra
from scipy.spatial.transform import Rotation
from scipy.special import kl_div

import gromov
from gromov import Graph

PLAN = scipy.sparse.csr_array([[0.1, 0.1, 0.15], [0, 0, 0], [0, 0.3, 0], [0.1, 0, 0.1]])


def random_plan(rng, rows, columns, density):
    plan = rng.random((rows, columns)) * (rng.random((rows, columns)) < density)
    plan[1] = 0
    return plan / plan.sum()


def test_real_values_become_means_and_a_node_without_mass_gets_none():
    rng = np.random.default_rng(0)
    plan, values = random_plan(rng, 7, 9, 0.6), rng.normal(size=(9, 4))
    with np.errstate(invalid="ignore"):
        expected = plan @ values / plan.sum(axis=1, keepdims=True)
    assert np.isnan(expected[1]).all()
    for form in (np.asarray, scipy.sparse.csr_array):
        np.testing.assert_allclose(gromov.transfer(form(plan), form(values)), expected)
    np.testing.assert_allclose(gromov.transfer(plan, values[:, 0]), expected[:, 0])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["T", "T", "B"], ["T", None, "T", "B"]),
        ([-7, 5, 3], [3, None, 5, -7]),
        (["T", None, np.nan], ["T", None, None, "T"]),
        (["T", np.nan, "B"], ["B", None, None, "B"]),
        ([[1, 2], [1, 3], [4, 3]], [[1, 3], [None, None], [1, 3], [1, 2]]),
    ],
)
def test_labels_go_by_the_most_mass_and_missing_ones_have_no_vote(values, expected):
    assert gromov.transfer(PLAN, values).tolist() == expected


def test_each_column_of_a_frame_goes_by_its_own_type():
    pd = require_extra("pandas")
    frame = pd.DataFrame({"type": pd.Categorical([2.5, 2.5, 1.5]), "age": [1.0, np.nan, 6.0]})
    frame["name"] = pd.array(["a", pd.NA, "c"], dtype="string")
    frame["batch"] = pd.array([1, None, 4], dtype="Int64")
    moved = gromov.transfer(PLAN, frame)
    assert moved.isna().to_numpy().tolist()[1:3] == [[True] * 4, [False, True, True, True]]
    assert moved.iloc[0].tolist() == [2.5, pytest.approx(4), "c", 4]


def test_the_motion_is_scipys():
    rng = np.random.default_rng(1)
    x, y, plan = rng.normal(size=(8, 3)) + 1e3, rng.normal(size=(6, 3)), random_plan(rng, 8, 6, 0.4)
    rows, columns = plan.nonzero()
    a, b, masses = x[rows], y[columns], plan[rows, columns]
    rotation, rmsd = Rotation.align_vectors(b - masses @ b, a - masses @ a, weights=masses)
    motion = gromov.superpose(3 * plan, x, y)
    np.testing.assert_allclose(motion.rotation, rotation.as_matrix(), atol=1e-9)
    assert motion.rmsd == pytest.approx(rmsd)
    np.testing.assert_allclose(motion.points, x @ motion.rotation.T + motion.translation)
    assert masses @ ((motion.points[rows] - b) ** 2).sum(axis=1) == pytest.approx(rmsd**2)


@pytest.mark.parametrize("axes", [1, 2, 3, 5])
@pytest.mark.parametrize("unit", [1e-170, 1, 1e170])
def test_a_mirror_image_is_laid_back_only_on_request(axes, unit):
    x = np.random.default_rng(2).normal(size=(20, axes)) * unit
    y = x * np.where(np.arange(axes) == 0, -1, 1) + unit
    turned, mirrored = (gromov.superpose(np.eye(20), x, y, reflection=r) for r in (False, True))
    assert np.linalg.det(turned.rotation) == pytest.approx(1)
    assert turned.rmsd > 0.1 * unit
    np.testing.assert_allclose(mirrored.points / unit, y / unit, atol=1e-12)


def shares(g, h, plan, alpha, loss):
    c, d = g.structure, h.structure
    losses = np.zeros_like(plan)
    for k, l in zip(*plan.nonzero(), strict=True):  # noqa: E741
        losses += plan[k, l] * (loss(c[:, k, None], d[:, l]) + loss(c[k, :, None], d[l])) / 2
    entries = plan * ((1 - alpha) * (g.features - h.features.T) ** 2 + alpha * losses)
    return [np.where(plan.sum(axis) > 0, entries.sum(axis), np.nan) for axis in (1, 0)]


@pytest.mark.parametrize(
    ("size", "density", "options", "loss"),
    [
        (9, 0.3, {"q": 1, "feature_power": 2}, lambda a, b: abs(a - b)),
        (9, 0.3, {"loss": "kl"}, lambda a, b: kl_div(a, b + 1e-18)),
        (80, 1, {}, lambda a, b: (a - b) ** 2),
    ],
)
@pytest.mark.parametrize("structure", ["shortest_path", "adjacency"])
def test_node_costs_follow_the_formula(size, density, options, loss, structure):
    rng = np.random.default_rng(3)
    g = Graph(rng.random((size, size)), features=rng.random(size))
    edges = random_plan(rng, size + 2, size + 2, 0.3)
    h = Graph.from_adjacency(
        edges / edges.max(), structure=structure, features=rng.random(size + 2)
    )
    plan = random_plan(rng, len(g), len(h), density)
    costs = gromov.node_costs(g, h, plan, alpha=0.3, **options)
    assert not costs.estimated
    for found, expected in zip((costs.g, costs.h), shares(g, h, plan, 0.3, loss), strict=True):
        np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("options", [{}, {"mass": 0.6}, {"feature_metric": "kl", "alpha": "auto"}])
def test_node_costs_add_up_to_the_cost(options):
    rng = np.random.default_rng(4)
    g, h = (Graph.from_points(rng.random((n, 2)), features=rng.random((n, 3))) for n in (12, 15))
    result = gromov.fused_gromov_wasserstein(g, h, **options)
    options = {name: value for name, value in options.items() if name != "mass"}
    costs = gromov.node_costs(g, h, result.plan, **options)
    assert np.nansum(costs.g) == pytest.approx(result.cost) == np.nansum(costs.h)


def test_a_large_plans_node_costs_are_estimated_and_find_the_misplaced_node():
    rng = np.random.default_rng(5)
    x = rng.random((7000, 2))
    y = x + rng.normal(0, 0.01, x.shape)
    y[17] += 0.5
    plan = scipy.sparse.eye_array(len(x)) / len(x)
    costs = gromov.node_costs(Graph.from_points(x), Graph.from_points(y), plan)
    assert costs.estimated
    assert costs.g.argmax() == 17
    gaps = np.linalg.norm(x - x[17], axis=1) - np.linalg.norm(y - y[17], axis=1)
    assert costs.g[17] == pytest.approx((gaps**2).mean() / len(x), rel=0.2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gromov.transfer(PLAN, [1, 2, 3, 4]), "a row for each of the plan's 3 columns"),
        (lambda: gromov.transfer([[1, -1]], [1.0, 2.0]), r"plan\[0, 1\] is -1"),
        (lambda: gromov.transfer(gromov.transport([[1]]), [1]), "give its .plan"),
        (lambda: gromov.superpose(PLAN, np.eye(3), np.eye(3)), r"the inputs need \(3, 3\)"),
        (lambda: gromov.superpose(PLAN, np.eye(4), np.eye(3)), "x has 4 coordinates and y has 3"),
        (lambda: gromov.superpose([[0]], [[1]], [[1]]), "plan is zero everywhere"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
