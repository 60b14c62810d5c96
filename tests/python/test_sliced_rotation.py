import itertools
from functools import partial

import numpy as np
import pytest
from scipy.stats import ortho_group
from sliced_references import random_weights

from gromov import sliced_gromov_wasserstein

plain = partial(sliced_gromov_wasserstein, projections=40)
invariant = partial(plain, rotation_invariant=True)


def whitened(points):
    return np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0] * len(points) ** 0.5


def mirrored(points):
    return np.vstack([points, -points])


def grid(*sides):
    return np.array(list(itertools.product(*map(range, sides))), dtype=float)


SHAPES = {
    "round": lambda rng: rng.normal(size=(300, 3)),
    "long": lambda rng: rng.exponential(size=(300, 3)) * [100, 1, 0.01],
    "flat": lambda rng: rng.random((300, 3)) * [1, 1, 0],
    "whitened": lambda rng: whitened(rng.exponential(size=(300, 4))),
    "centrally symmetric": lambda rng: mirrored(rng.exponential(size=(150, 7))),
    "20 dimensions": lambda rng: rng.normal(size=(300, 20)),
    "square": lambda rng: grid(9, 9),
    "cube": lambda rng: grid(5, 5, 5),
    "large cube": lambda rng: grid(11, 11, 11),
}


def moved_copy(rng, points, dimension):
    """Rotated, reflected, translated and shuffled; and the new order."""
    rotation = ortho_group.rvs(dimension, random_state=rng)
    rotation[0] *= -np.linalg.det(rotation)
    order = rng.permutation(len(points))
    return (points @ rotation[: points.shape[1]] + 10)[order], order


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(2))
def test_a_moved_copy_costs_nothing(shape, seed):
    rng = np.random.default_rng(seed)
    x = SHAPES[shape](rng)
    copy, _ = moved_copy(rng, x, x.shape[1])
    unrelated = rng.normal(size=(100, x.shape[1])) * x.std(axis=0)
    result = invariant(x, copy)
    assert result.converged
    assert 0 <= result.cost < 1e-6 * min(invariant(x, unrelated).cost, plain(x, copy).cost)


@pytest.mark.parametrize("swapped", [False, True])
def test_a_weighted_copy_is_found_in_more_dimensions(swapped):
    rng = np.random.default_rng(0)
    x, a = rng.exponential(size=(200, 2)), random_weights(rng, 200)
    y, order = moved_copy(rng, x, 5)
    result = invariant(y, x, a[order], a) if swapped else invariant(x, y, a, a[order])
    rotation = result.rotation.T if swapped else result.rotation
    assert result.cost < 1e-18
    np.testing.assert_allclose(
        (x[order] - x.mean(axis=0)) @ rotation, y - y.mean(axis=0), atol=1e-8
    )


@pytest.mark.parametrize("seed", range(6))
def test_no_angle_in_the_plane_is_better(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.exponential(size=(50, 2)), 2 * rng.gumbel(size=(70, 2))
    angles = np.linspace(0, np.pi, 360, endpoint=False)
    scanned = min(
        plain(x @ [[cos, sin], [-sign * sin, sign * cos]], y).cost
        for cos, sin in zip(np.cos(angles), np.sin(angles), strict=True)
        for sign in (1, -1)
    )
    assert invariant(x, y).cost <= scanned * (1 + 1e-4)


@pytest.mark.parametrize(("n", "x_dimension"), [(80, 1), (80, 2), (80, 3), (1500, 3)])
def test_the_rotation_is_orthonormal_and_gives_the_cost(n, x_dimension):
    rng = np.random.default_rng(n)
    x, y = rng.exponential(size=(n, x_dimension)), 2 * rng.gumbel(size=(n + 9, 3))
    result = invariant(x, y, gradients=True)
    np.testing.assert_allclose(result.rotation @ result.rotation.T, np.eye(x_dimension), atol=1e-12)
    turned = plain(x @ result.rotation, y, gradients=True)
    assert result.cost == pytest.approx(turned.cost, rel=1e-10)
    assert result.cost < plain(x, y).cost
    np.testing.assert_allclose(result.x_gradient, turned.x_gradient @ result.rotation.T, atol=1e-9)
    for _ in range(20):
        left, _, right = np.linalg.svd(result.rotation + rng.normal(size=(x_dimension, 3)) / 50)
        assert plain(x @ left @ right[:x_dimension], y).cost > result.cost * (1 - 1e-4)


def test_gradients_equal_finite_differences_of_the_minimum():
    errors = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        x, y = rng.exponential(size=(12, 3)), rng.normal(size=(10, 2))
        dx, dy = rng.normal(size=x.shape), rng.normal(size=y.shape)
        result = invariant(x, y, gradients=True)
        up, down = (invariant(x + step * dx, y + step * dy).cost for step in (1e-4, -1e-4))
        slope = np.vdot(result.x_gradient, dx) + np.vdot(result.y_gradient, dy)
        errors.append(abs((up - down) / 2e-4 / slope - 1))
    # Now and then the search ends in a neighbouring local minimum, and the difference jumps.
    assert sorted(errors)[5] < 2e-3


@pytest.mark.parametrize("dimension", [2, 3])
def test_swapping_the_arguments_changes_nothing(dimension):
    rng = np.random.default_rng(0)
    x, y = whitened(rng.exponential(size=(60, 3))), whitened(rng.random((50, dimension)))
    result, swapped = invariant(x, y, gradients=True), invariant(y, x, gradients=True)
    assert result.cost == swapped.cost
    assert result.cost == pytest.approx(plain(x, y @ result.rotation.T).cost, rel=1e-10)
    np.testing.assert_array_equal(result.rotation, swapped.rotation.T)
    np.testing.assert_array_equal(result.x_gradient, swapped.y_gradient)


def test_the_bits_do_not_depend_on_the_threads_or_on_a_binary_scale():
    rng = np.random.default_rng(0)
    x, y = rng.exponential(size=(600, 3)), rng.normal(size=(500, 3))
    result = invariant(x, y, n_jobs=1)
    np.testing.assert_array_equal(invariant(x, y, n_jobs=2).rotation, result.rotation)
    np.testing.assert_array_equal(invariant(x / 2**60, y / 2**60).rotation, result.rotation)


def test_an_iteration_limit_is_reported():
    rng = np.random.default_rng(0)
    x, y = rng.exponential(size=(50, 4)), rng.gumbel(size=(50, 4))
    result = invariant(x, y, max_iterations=1)
    assert not result.converged
    assert invariant(x, y).cost < result.cost <= plain(x, y).cost
    with pytest.raises(ValueError, match="max_iterations must be positive"):
        invariant(x, y, max_iterations=0)


def test_degenerate_clouds_are_solved():
    assert invariant([[1, 2]], [[3, 4, 5]]).cost == 0
    assert invariant([0, 1, 5], [2, 4]).cost == pytest.approx(plain([0, 1, 5], [2, 4]).cost)
    assert invariant(np.ones((4, 3)), np.eye(3)).cost == plain(np.ones((4, 3)), np.eye(3)).cost > 0
