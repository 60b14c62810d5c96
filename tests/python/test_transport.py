import numpy as np
import ot
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from reference import assert_feasible
from scipy.optimize import linear_sum_assignment, linprog
from scipy.spatial.distance import cdist

from gromov import transport, wasserstein

seeds = st.integers(0, 2**32)
sizes = st.integers(1, 25)


def linear_program(cost, a, b):
    n, m = cost.shape
    sums = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
    allowed = np.isfinite(cost).ravel()
    return linprog(cost.ravel()[allowed], A_eq=sums[:, allowed], b_eq=np.concatenate([a, b]))


def random_problem(seed, n, m, degenerate):
    rng = np.random.default_rng(seed)
    if degenerate:
        a, b = (rng.multinomial(12, np.ones(size) / size) / 12 for size in (n, m))
        return rng.integers(3, size=(n, m)).astype(float), a, b
    return rng.normal(size=(n, m)), rng.dirichlet(np.ones(n)), rng.dirichlet(np.ones(m))


def assert_certified(result, cost, a, b):
    """Feasible primal and dual solutions of equal value prove optimality."""
    u, v = result.potentials
    scale = 1e-10 * max(np.abs(u).max(), np.abs(v).max(), 1e-300)
    assert_feasible(result.plan, a, b)
    assert (cost - u[:, None] - v).min() >= -scale
    assert u @ a + v @ b == pytest.approx(result.cost, abs=scale * np.sum(a))


@given(seeds, sizes, sizes, st.booleans())
def test_equals_linprog_and_pot(seed, n, m, degenerate):
    cost, a, b = random_problem(seed, n, m, degenerate)
    result = transport(cost, a, b)
    assert result.cost == pytest.approx(linear_program(cost, a, b).fun, rel=1e-9, abs=1e-14)
    assert result.cost == pytest.approx(ot.emd2(a, b, cost + 10) - 10, rel=1e-9, abs=1e-13)
    assert result.plan.nnz < n + m
    assert_certified(result, cost, a, b)


@given(seeds, sizes, sizes, st.sampled_from([1e-14, 1e-200, 1e100]), st.sampled_from([1e9, 1e-9]))
def test_answer_scales_with_costs_and_masses(seed, n, m, cost_scale, mass_scale):
    cost, a, b = random_problem(seed, n, m, False)
    scaled = transport(cost * cost_scale, a * mass_scale, b * mass_scale)
    assert scaled.cost / cost_scale / mass_scale == pytest.approx(transport(cost, a, b).cost, 1e-9)
    assert_feasible(scaled.plan, a * mass_scale, b * mass_scale)


@given(seeds, st.integers(2, 40))
def test_costs_of_every_magnitude(seed, n):
    cost = 10 ** np.random.default_rng(seed).uniform(-20, 20, size=(n, n))
    assert transport(cost).cost == pytest.approx(
        cost[linear_sum_assignment(cost)].mean(), rel=1e-9, abs=0
    )


@pytest.mark.parametrize("huge", [1e15, 1e32, np.inf])
@given(seeds, st.booleans())
def test_unused_huge_costs_change_nothing(huge, seed, uniform):
    """Two blocks that only huge costs join, so that every basis holds one of those."""
    first, second = random_problem(seed, 5, 7, False), random_problem(seed + 1, 5, 7, False)
    if uniform:
        first, second = ((c, np.ones(5) / 5, np.ones(7) / 7) for c, _, _ in (first, second))
    cost = np.full((10, 14), huge)
    cost[:5, :7], cost[5:, 7:] = first[0], second[0]
    a, b = (np.concatenate([first[k], second[k]]) for k in (1, 2))
    result = transport(cost, a, b)
    expected = linear_program(*first).fun + linear_program(*second).fun
    assert result.cost == pytest.approx(expected, rel=1e-9)
    assert_certified(result, cost, a, b)


@given(seeds, sizes, sizes)
def test_forbidden_pairs_are_avoided_or_reported(seed, n, m):
    cost, a, b = random_problem(seed, n, m, False)
    cost[np.random.default_rng(seed).random((n, m)) < 0.4] = np.inf
    expected = linear_program(cost, a, b).fun if np.isfinite(cost).any() else None
    if expected is None:
        with pytest.raises(ValueError, match="no plan avoids the infinite costs"):
            transport(cost, a, b)
    else:
        assert transport(cost, a, b).cost == pytest.approx(expected, rel=1e-9)


def test_tiny_mass_at_a_huge_cost_counts():
    result = transport([[1e20, 2e20], [0, 1], [1, 0]], [1e-20, 0.5, 0.5], [0.5, 0.5])
    assert result.cost == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize("shape", [(1, 1), (60, 60), (64, 96)])
def test_equal_costs_do_not_cycle(shape):
    assert transport(np.full(shape, 3.0)).cost == pytest.approx(3)


def test_float32_weights_and_lopsided_sizes():
    rng = np.random.default_rng(0)
    cost = rng.random((5, 960))
    a, b = (rng.dirichlet(np.ones(size)).astype(np.float32) for size in cost.shape)
    exact = [weights / weights.sum() for weights in (a.astype(float), b.astype(float))]
    assert transport(cost, a, b).cost == pytest.approx(ot.emd2(*exact, cost), rel=1e-6)


@pytest.mark.parametrize("kind", ["plain", "degenerate", "forbidden", "huge"])
def test_problems_large_enough_to_start_from_a_sample(kind):
    cost, a, b = random_problem(0, 259, 301, kind == "degenerate")
    if kind in ("forbidden", "huge"):
        cost[::4, ::4] = np.inf if kind == "forbidden" else 1e200
    assert_certified(transport(cost, a, b), cost, a, b)


def test_3000_points_reach_the_optimum():
    x, y = np.random.default_rng(0).normal(size=(2, 3000, 3))
    uniform = np.ones(3000) / 3000
    assert_certified(wasserstein(x, y), cdist(x, y, "sqeuclidean"), uniform, uniform)


def test_missing_masses_take_the_total_of_the_others():
    assert_feasible(transport(np.eye(2, 3), b=[1, 2, 3]).plan, [3, 3], [1, 2, 3])


def read_only(array):
    array = array.astype(float)
    array.setflags(write=False)
    return array


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        np.float32,
        np.int8,
        np.bool_,
        read_only,
        scipy.sparse.csr_array,
        scipy.sparse.coo_matrix,
        lambda array: np.repeat(array.astype(float), 2, axis=1)[:, ::2],
    ],
)
def test_every_form_of_array_gives_the_same(form):
    x, y = np.random.default_rng(1).integers(2, size=(2, 6, 4))
    assert transport(form(x)).cost == transport(x.astype(float)).cost > 0
    assert wasserstein(form(x), form(y)).cost == wasserstein(x * 1.0, y * 1.0).cost > 0


@pytest.mark.parametrize("p", [1, 1.5, 2, 3])
def test_wasserstein_equals_pot(p):
    rng = np.random.default_rng(2)
    x, y, a, b = rng.normal(size=(30, 3)), rng.normal(size=(20, 3)), rng.random(30), rng.random(20)
    result = wasserstein(x, y, a, b, p=p)
    assert result.cost == pytest.approx(ot.emd2(a / a.sum(), b / b.sum(), cdist(x, y) ** p), 1e-9)
    assert result.distance == pytest.approx(result.cost ** (1 / p))


def test_float32_points_far_from_the_origin():
    x = np.float32(1000 + np.random.default_rng(3).random((20, 2)))
    assert wasserstein(x, x + np.float32([0.125, 0])).distance == pytest.approx(0.125)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: transport([[0, np.nan]]), r"cost\[0, 1\] is NaN"),
        (lambda: transport([[-np.inf]]), r"cost\[0, 0\] is -inf"),
        (lambda: transport([]), "cost is empty"),
        (lambda: transport([1, 2]), "cost must be a matrix"),
        (lambda: transport(np.eye(2), [1, np.nan]), r"a\[1\] is NaN"),
        (lambda: transport(np.eye(2), b=[2, -1]), r"b\[1\] is negative"),
        (lambda: transport(np.eye(2), [0, 0]), "a is zero everywhere"),
        (lambda: transport(np.eye(2), [1, 1, 1]), "a has 3 entries, but 2"),
        (lambda: transport([[1]], [1e-8], [2e-8]), "same total mass"),
        (lambda: transport(np.ones((1, 1_000_001))), "limit"),
        (lambda: wasserstein([[0, 1]], [[np.inf, 0]]), r"y\[0, 0\] is infinite"),
        (lambda: wasserstein([[0, 1]], [[0, 1, 2]]), "x has 2 coordinates"),
        (lambda: wasserstein([], [1]), "x has no points"),
        (lambda: wasserstein([0], [1], p=0.5), "p must be"),
        (lambda: wasserstein([[0, 0]], [[1e200, 0]]), "overflow"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("cost", [[["a"]], [[1j]], [[1, 2], [3]]])
def test_other_than_real_numbers_are_refused(cost):
    with pytest.raises(TypeError, match="cost must be an array of real numbers"):
        transport(cost)
