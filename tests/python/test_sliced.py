import numpy as np
import ot
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from interrupts import assert_ends_on_a_signal
from sliced_references import monotone_gw_cost, random_weights, unit_directions

from gromov import sliced_gromov_wasserstein, sliced_wasserstein

both = pytest.mark.parametrize("sliced", [sliced_wasserstein, sliced_gromov_wasserstein])
seeds = st.integers(0, 2**32)
sizes = st.integers(1, 60)


def clouds(seed=0, n=40, m=30, dimension=3):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, dimension)), 2 * rng.exponential(size=(m, dimension))


def maybe_weights(rng, size):
    return random_weights(rng, size) if rng.random() < 0.5 else None


@given(seeds, sizes, sizes, st.integers(1, 40), st.sampled_from([1, 1.5, 2, 3]))
def test_wasserstein_equals_pot(seed, n, m, dimension, p):
    rng = np.random.default_rng(seed)
    x, y = clouds(seed, n, m, dimension)
    a, b = maybe_weights(rng, n), maybe_weights(rng, m)
    directions = unit_directions(rng, 7, dimension)
    masses = [None if weights is None else weights / weights.sum() for weights in (a, b)]
    distance, log = ot.sliced_wasserstein_distance(
        x, y, *masses, p=p, projections=directions.T, log=True
    )
    result = sliced_wasserstein(x, y, a, b, p=p, projections=directions)
    assert result.distance == pytest.approx(distance, rel=1e-10)
    assert result.cost == pytest.approx(distance**p, rel=1e-10)
    error = np.std(log["projected_emds"], ddof=1) / np.sqrt(7)
    assert result.standard_error == pytest.approx(error, abs=1e-10 * result.cost)


@pytest.mark.parametrize("m", [50_000, 37_001])
def test_large_clouds_equal_pot(m):
    x, y = clouds(n=50_000, m=m)
    directions = unit_directions(np.random.default_rng(1), 3, 3)
    expected = ot.sliced_wasserstein_distance(x, y, projections=directions.T)
    assert sliced_wasserstein(x, y, projections=directions).distance == pytest.approx(
        expected, rel=1e-10
    )


@given(seeds, sizes, sizes, st.integers(1, 4), st.integers(1, 4))
def test_gromov_wasserstein_equals_its_definition(seed, n, m, x_dimension, y_dimension):
    rng = np.random.default_rng(seed)
    x, y = rng.exponential(size=(n, x_dimension)), rng.gumbel(size=(m, y_dimension))
    a, b = maybe_weights(rng, n), maybe_weights(rng, m)
    directions = unit_directions(rng, 5, max(x_dimension, y_dimension))
    costs = [monotone_gw_cost(x @ d[:x_dimension], y @ d[:y_dimension], a, b) for d in directions]
    result = sliced_gromov_wasserstein(x, y, a, b, projections=directions)
    assert result.cost == pytest.approx(np.mean(costs), rel=1e-10)
    assert result.distance == pytest.approx(np.sqrt(result.cost))
    assert result.standard_error == pytest.approx(np.std(costs, ddof=1) / np.sqrt(5), abs=1e-9)


def test_random_directions_are_uniform_and_the_standard_error_measures_their_spread():
    shift = np.array([[3.0, 0, 4, 0, 0]])
    results = [sliced_wasserstein(0 * shift, shift, seed=seed) for seed in range(300)]
    costs = [result.cost for result in results]
    assert np.mean(costs) == pytest.approx(25 / 5, rel=0.02)
    assert np.std(costs) == pytest.approx(np.mean([r.standard_error for r in results]), rel=0.15)
    assert np.isnan(sliced_wasserstein(0 * shift, shift, projections=1).standard_error)


@pytest.mark.parametrize(
    ("sliced", "options", "y_dimension"),
    [
        (sliced_wasserstein, {"p": 1}, 3),
        (sliced_wasserstein, {"p": 2}, 3),
        (sliced_wasserstein, {"p": 2.5}, 3),
        (sliced_gromov_wasserstein, {}, 2),
        (sliced_gromov_wasserstein, {}, 3),
        (sliced_gromov_wasserstein, {}, 4),
    ],
)
@pytest.mark.parametrize(("m", "weighted"), [(9, False), (6, False), (7, True)])
def test_gradients_equal_finite_differences(sliced, options, y_dimension, m, weighted):
    rng = np.random.default_rng(m)
    x, y = rng.normal(size=(9, 3)) + 5, rng.exponential(size=(m, y_dimension))
    weights = (random_weights(rng, 9), random_weights(rng, m)) if weighted else ()
    result = sliced(x, y, *weights, projections=10, gradients=True, **options)
    assert result.cost == sliced(x, y, *weights, projections=10, **options).cost
    for points, gradient in ((x, result.x_gradient), (y, result.y_gradient)):
        differences = np.empty_like(points)
        for place, value in np.ndenumerate(points.copy()):
            costs = []
            for step in (1e-6, -1e-6, 0):
                points[place] = value + step
                costs.append(sliced(x, y, *weights, projections=10, **options).cost)
            differences[place] = (costs[0] - costs[1]) / 2e-6
        np.testing.assert_allclose(gradient, differences, atol=1e-7 * max(1, result.cost))


@both
def test_gradients_have_the_shape_of_the_input_and_are_absent_by_default(sliced):
    result = sliced([0, 1, 3], [[2], [7]], gradients=True)
    assert (result.x_gradient.shape, result.y_gradient.shape) == ((3,), (2, 1))
    result = sliced([0, 1, 3], [[2], [7]])
    assert result.x_gradient is result.y_gradient is result.rotation is None


@both
@pytest.mark.parametrize("shape", [(30_000, 20_000, 3), (3000, 2000, 70)])
def test_the_bits_do_not_depend_on_the_threads(sliced, shape):
    x, y = clouds(0, *shape)
    a = random_weights(np.random.default_rng(0), len(x))
    first, *rest = (sliced(x, y, a, projections=45, gradients=True, n_jobs=n) for n in (1, 2, 7))
    for result in rest:
        assert (result.cost, result.standard_error) == (first.cost, first.standard_error)
        np.testing.assert_array_equal(result.x_gradient, first.x_gradient)
        np.testing.assert_array_equal(result.y_gradient, first.y_gradient)


@both
def test_order_of_points_and_of_arguments_does_not_matter(sliced):
    x, y = clouds()
    cost = sliced(x, y).cost
    assert sliced(y, x).cost == pytest.approx(cost, rel=1e-13)
    assert sliced(x[::-1], y).cost == pytest.approx(cost, rel=1e-13)
    assert sliced(x, x).cost == 0
    assert 0 <= sliced(x, x[::-1]).cost < 1e-28


@pytest.mark.parametrize("offset", [1e5, 1e6, -1e6])
def test_gromov_wasserstein_ignores_a_translation(offset):
    x, _ = clouds(n=1000)
    assert 0 <= sliced_gromov_wasserstein(x, x + offset).cost < 1e-18


@both
def test_a_common_offset_costs_no_digits(sliced):
    x, y = (np.round(10 * cloud) for cloud in clouds())
    cost = sliced(x, y).cost
    assert sliced(x + 1e15, y + 1e15).cost == pytest.approx(cost, rel=1e-12)
    assert sliced(np.float32(x + 1000), np.float32(y + 1000)).cost == pytest.approx(cost, rel=1e-12)


@both
def test_a_far_point_without_weight_changes_nothing(sliced):
    x, y = clouds()
    a = np.append(np.ones(len(x)), [0, 0])
    with_outliers = np.vstack([x, np.full(3, 1e100), np.full(3, -1e100)])
    assert sliced(with_outliers, y, a).cost == pytest.approx(sliced(x, y).cost, rel=1e-12)


@pytest.mark.parametrize("scale", [1e-14, 1e9])
def test_costs_scale_with_the_points_and_not_with_the_weights(scale):
    x, y = clouds()
    a = random_weights(np.random.default_rng(0), len(x))
    for sliced, degree in ((sliced_wasserstein, 2), (sliced_gromov_wasserstein, 4)):
        scaled = sliced(scale * x, scale * y, scale * a).cost
        assert scaled / scale**degree == pytest.approx(sliced(x, y, a).cost, rel=1e-12)


@both
@pytest.mark.parametrize("lengths", [[2, 0.1, 7], [1e-300, 1e300, 1]])
def test_directions_are_normalised(sliced, lengths):
    x, y = clouds()
    directions = unit_directions(np.random.default_rng(0), 3, 3)
    scaled = sliced(x, y, projections=directions * np.c_[lengths]).cost
    assert scaled == pytest.approx(sliced(x, y, projections=directions).cost, rel=1e-13)


@both
@pytest.mark.parametrize(
    "convert",
    [
        np.int32,
        np.float32,
        np.bool_,
        np.ndarray.tolist,
        np.asfortranarray,
        scipy.sparse.csr_array,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: np.broadcast_to(x, x.shape),
    ],
)
def test_any_array_gives_the_result_of_float64(sliced, convert):
    x, y = ((cloud > 0.5).astype(float) for cloud in clouds())
    result, expected = sliced(convert(x), convert(y), gradients=True), sliced(x, y, gradients=True)
    assert result.cost == expected.cost > 0
    np.testing.assert_array_equal(result.x_gradient, expected.x_gradient)


@both
@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"x": [[0, 1], [2, np.nan]]}, ValueError, r"x\[1, 1\] is NaN"),
        ({"y": [[np.inf, 1]]}, ValueError, r"y\[0, 0\] is infinite"),
        ({"x": []}, ValueError, "x has no points"),
        ({"x": np.zeros((2, 2, 2))}, ValueError, "x must be a matrix"),
        ({"x": [["a", "b"]]}, TypeError, "x must be an array of real numbers"),
        ({"x": [[1e200, 0], [0, 0]]}, ValueError, "the cost overflows"),
        ({"x": [[1.7e308, 1.7e308], [0, 0]]}, ValueError, "x is too large"),
        ({"a": [1, -1]}, ValueError, r"a\[1\] is negative"),
        ({"b": [1, 1]}, ValueError, "b has 2 entries, but 3"),
        ({"b": [0, 0, 0]}, ValueError, "b is zero everywhere"),
        ({"projections": 0}, ValueError, "at least one direction"),
        ({"projections": np.empty((0, 2))}, ValueError, "at least one direction"),
        ({"projections": 2.5}, TypeError, "projections must be an integer"),
        ({"projections": np.ones((2, 5))}, ValueError, r"2 coordinates per row.*\(2, 5\)"),
        ({"projections": [[1, 0], [0, 0]]}, ValueError, r"projections\[1\] is zero"),
        ({"projections": [[1, np.nan]]}, ValueError, r"projections\[0, 1\] is NaN"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
        ({"seed": -1}, ValueError, "seed"),
        ({"n_projections": 5}, TypeError, "n_projections"),
    ],
)
def test_bad_input_is_named(sliced, arguments, error, message):
    with pytest.raises(error, match=message):
        sliced(**{"x": np.eye(2), "y": np.ones((3, 2))} | arguments)


def test_wasserstein_refuses_unequal_dimensions_and_small_p():
    with pytest.raises(ValueError, match="x has 2 coordinates, but y has 3"):
        sliced_wasserstein(np.eye(2), np.eye(3))
    with pytest.raises(ValueError, match="p must be"):
        sliced_wasserstein(np.eye(2), np.eye(2), p=0.5)


@both
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_call_with_more_directions_than_memory_could_hold(sliced, n_jobs):
    x, y = clouds(n=100_000, m=100_000)
    assert_ends_on_a_signal(
        lambda: sliced(x, y, projections=2_000_000_000, gradients=True, n_jobs=n_jobs), looks=3
    )
