"""Distances stay right where their powers leave the range of a double."""

from decimal import Decimal
from functools import partial
from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import gromov

close = partial(pytest.approx, rel=1e-11, abs=0)


def clouds(dimension, seed=0):
    return np.random.default_rng(seed).random((2, 5, dimension)) / 2


def power_mean(values, p):
    largest = max(values)
    powers = [Decimal(value / largest) ** p for value in values]
    return largest * float((sum(powers) / len(powers)) ** (1 / Decimal(p)))


def best_permutation(x, y, p):
    distances = cdist(x, y)
    return min(power_mean(distances[range(5), order], p) for order in permutations(range(5)))


@pytest.mark.parametrize("dimension", [1, 2])
@pytest.mark.parametrize(
    ("p", "scale"), [(1, 1e-200), (2, 1e-200), (120, 1e-3), (5000, 1), (10**15, 1), (1, 1e200)]
)
def test_wasserstein_is_the_best_permutation(dimension, p, scale):
    for seed in range(3):
        x, y = clouds(dimension, seed)
        found = gromov.wasserstein(scale * x, scale * y, p=p)
        assert found.distance == close(scale * best_permutation(x, y, p))
        assert gromov.wasserstein(scale * x, scale * x[::-1], p=p).distance == 0


@pytest.mark.parametrize("dimension", [1, 2])
def test_a_power_that_the_plan_does_not_use_may_overflow(dimension):
    x = np.array([[0, 0], [1e4, 0]])[:, :dimension]
    found = gromov.wasserstein(x, x + 2 * np.eye(dimension)[0], p=120)
    assert (found.distance, found.cost) == (close(2), close(2.0**120))
    if dimension > 1:
        assert sum(side.mean() for side in found.potentials) == close(found.cost)


@pytest.mark.parametrize(("p", "scale"), [(2, 1e-200), (120, 1e-3), (5000, 1)])
def test_sliced_wasserstein(p, scale):
    x, y = clouds(2)
    expected = scale * power_mean(abs(np.sort(x, axis=0) - np.sort(y, axis=0)).ravel(), p)
    x, y, options = scale * x, scale * y, {"p": p, "projections": np.eye(2)}
    assert gromov.sliced_wasserstein(x, y, **options).distance == close(expected)
    matrix = gromov.sliced_pairwise([x, y], **options).distance
    assert matrix.tolist() == [[0, close(expected)], [close(expected), 0]]


@pytest.mark.parametrize(
    "distance",
    [
        lambda x, y: gromov.sliced_gromov_wasserstein(x, y).distance,
        lambda x, y: gromov.sliced_gromov_wasserstein(x, y, rotation_invariant=True).distance,
        lambda x, y: gromov.sliced_pairwise([x, y], method="gromov_wasserstein").distance[0, 1],
        lambda x, y: gromov.gromov_wasserstein_1d(x[:, 0], y[:, 0], refine=True).distance,
    ],
)
def test_sliced_gromov_wasserstein_goes_with_the_square_of_the_scale(distance):
    scale = 2.0**-400
    assert distance(*scale * clouds(2)) == close(scale**2 * distance(*clouds(2)), rel=1e-6)


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_the_standard_error_scales_with_the_cost(scale):
    expected = scale**2 * gromov.sliced_wasserstein(*clouds(2)).standard_error
    assert gromov.sliced_wasserstein(*scale * clouds(2)).standard_error == close(expected)


def test_distances_between_tiny_points():
    x = clouds(3)[0]
    assert gromov.Graph.from_points(1e-200 * x).structure == close(1e-200 * cdist(x, x))


@pytest.mark.parametrize(("q", "scale"), [(40, 2.0**-30), (2, 2.0**-560), (7, 2.0**-200)])
@pytest.mark.parametrize("has_features", [False, True])
def test_graph_distances_scale_where_their_costs_underflow(q, scale, has_features):
    rng = np.random.default_rng(0)
    points, features = rng.random((2, 2, 6, 2))

    def graphs(factor):
        return [
            gromov.Graph(cdist(x, x) * factor, features=a * factor if has_features else None)
            for x, a in zip(points, features, strict=True)
        ]

    options = {"alpha": None, "q": q, "effort": "thorough"}
    for call in (
        lambda pair: gromov.fused_gromov_wasserstein(*pair, **options).distance,
        lambda pair: gromov.match(*pair, **options).distance,
        lambda pair: gromov.pairwise(pair, **options).distance[0, 1],
        lambda pair: gromov.nearest(None, pair, 1, **options).distance[0, 0],
    ):
        assert call(graphs(scale)) / scale == pytest.approx(call(graphs(1)), rel=1e-6)


def test_near_copies_keep_their_distance_at_a_high_order():
    g, h = (gromov.Graph([[0, side], [side, 0]]) for side in (1, 1 + 2.0**-40))
    expected = 2.0**-40 * 0.5 ** (1 / 40)
    assert gromov.gromov_wasserstein(g, h, q=40).distance == pytest.approx(expected, abs=0)
