import numpy as np
import pytest
from sliced_references import random_weights, unit_directions

from gromov import sliced_gromov_wasserstein, sliced_pairwise, sliced_wasserstein


def collection(seed, count):
    """Clouds of repeated and of different sizes, of which every third has weights."""
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 20, 20, 33, 50], count)
    clouds = [rng.exponential(size=(size, 3)) + rng.normal(size=3) for size in sizes]
    return clouds, [None if k % 3 else random_weights(rng, n) for k, n in enumerate(sizes)]


@pytest.mark.parametrize(
    ("method", "sliced", "options"),
    [
        ("wasserstein", sliced_wasserstein, {"p": 1}),
        ("wasserstein", sliced_wasserstein, {"p": 2}),
        ("wasserstein", sliced_wasserstein, {"p": 3}),
        ("gromov_wasserstein", sliced_gromov_wasserstein, {}),
    ],
)
@pytest.mark.parametrize("n_jobs", [1, 3])
def test_entries_have_the_bits_of_single_calls(method, sliced, options, n_jobs):
    options = options | {"projections": 19, "seed": 5, "n_jobs": n_jobs}
    (clouds, weights), (others, other_weights) = collection(0, 35), collection(1, 5)
    matrix = sliced_pairwise(
        clouds, others, method=method, weights=weights, other_weights=other_weights, **options
    )
    square = sliced_pairwise(clouds, method=method, weights=weights, **options)
    for field in ("cost", "distance", "standard_error"):
        expected = [
            [
                getattr(sliced(x, y, a, b, **options), field)
                for y, b in zip(others, other_weights, strict=True)
            ]
            for x, a in zip(clouds, weights, strict=True)
        ]
        np.testing.assert_array_equal(getattr(matrix, field), expected)
    np.testing.assert_array_equal(square.cost, square.cost.T)
    assert not square.cost.diagonal().any()
    for i, j in zip(*np.triu_indices(len(clouds)), strict=True):
        single = sliced(clouds[i], clouds[j], weights[i], weights[j], **options)
        assert square.cost[i, j] == single.cost


def test_gromov_wasserstein_pads_all_clouds_to_the_largest_dimension():
    rng = np.random.default_rng(0)
    clouds = [rng.normal(size=(30, dimension)) for dimension in (2, 1, 4)]
    padded = np.array([np.pad(cloud, [(0, 0), (0, 4 - cloud.shape[1])]) for cloud in clouds])
    options = {"method": "gromov_wasserstein", "projections": unit_directions(rng, 9, 4)}
    np.testing.assert_allclose(
        sliced_pairwise(clouds, **options).cost, sliced_pairwise(padded, **options).cost
    )


def test_progress_is_reported_and_can_cancel():
    def cancel(done, total):
        assert total == 6 * 10**9
        if done > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sliced_pairwise(collection(0, 3)[0], projections=10**9, progress=cancel)


def test_a_matrix_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError, match=r"sliced distance matrix needs \d+.* GiB"):
        sliced_pairwise([np.ones((1, 1))] * 200_000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"clouds": []}, "clouds is empty"),
        ({"clouds": np.eye(3)}, "a sequence of clouds"),
        ({"others": []}, "others is empty"),
        ({"others": [np.eye(2), [[0, np.nan]]]}, r"others\[1\]\[0, 1\] is NaN"),
        ({"others": [np.eye(3)]}, r"others\[0\] has 3 coordinates, but clouds\[0\] has 2"),
        ({"others": [1e200 * np.eye(2)]}, r"clouds\[0\] and others\[0\] are too large"),
        ({"weights": [None]}, "weights has 1 entries, but clouds has 2"),
        ({"weights": [None, [1, -1]]}, r"weights\[1\]\[1\] is negative"),
        ({"other_weights": [None]}, "others is not"),
        ({"method": "gw"}, "method must be one of"),
        ({"method": "gromov_wasserstein", "p": 1}, "p must be 2"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        sliced_pairwise(**{"clouds": [np.eye(2), np.eye(2)]} | arguments)
