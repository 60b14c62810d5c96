import multiprocessing

import numpy as np
import pytest
from reference import KINDS, random_graph, renumbered

from gromov import Graph, fused_gromov_wasserstein, nearest, pairwise


def collection(count=14, seed=0, data="labels"):
    """Graphs of every kind, with two copies among them."""
    rng = np.random.default_rng(seed)
    graphs = [
        random_graph(rng, rng.integers(1, 16), KINDS[k % 4], weighted=k % 3 == 0, data=data)
        for k in range(count - 2)
    ]
    return [graphs[5], *graphs, renumbered(graphs[1], rng)]


@pytest.mark.parametrize("options", [{"effort": "fast"}, {}, {"q": 1, "alpha": 0.2}])
def test_each_entry_has_the_bits_of_a_single_solve(options):
    graphs, options = collection(), {"alpha": None} | options
    singles = [[fused_gromov_wasserstein(g, h, **options) for h in graphs] for g in graphs]
    square, rectangle = pairwise(graphs, **options), pairwise(graphs[:4], graphs[2:], **options)
    for field in ("cost", "distance", "converged"):
        expected = np.array([[getattr(single, field) for single in row] for row in singles])
        np.testing.assert_array_equal(getattr(square, field), expected)
        np.testing.assert_array_equal(getattr(rectangle, field), expected[:4, 2:])


def test_the_same_bits_for_any_number_of_threads():
    graphs = collection(30)
    expected = pairwise(graphs, n_jobs=1).cost
    for n_jobs in (2, 5, -1):
        np.testing.assert_array_equal(pairwise(graphs, n_jobs=n_jobs).cost, expected)


def test_pairs_that_stop_early_are_marked():
    result = pairwise(collection(), effort="fast", max_iterations=1)
    np.testing.assert_array_equal(result.converged, result.cost == 0)


def threaded_costs():
    return pairwise(collection(), n_jobs=2).cost


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_works_after_a_fork():
    expected = threaded_costs()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(threaded_costs).get(60), expected)


def test_progress_is_reported_and_can_cancel(capsys):
    rng = np.random.default_rng(0)
    graphs = [random_graph(rng, 60) for _ in range(300)]

    def stop(done, total):
        raise InterruptedError(done, total)

    with pytest.raises(InterruptedError) as stopped:
        pairwise(graphs, effort="thorough", progress=stop)
    assert 0 <= stopped.value.args[0] < stopped.value.args[1] == 300 * 301 // 2
    pairwise(graphs[:2], progress=True)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("data", ["labels", "features"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"effort": "fast"},
        {"q": 1, "max_iterations": 50},
        {"alpha": 0},
        {"alpha": 1, "q": 1.5, "effort": "fast", "max_iterations": 50},
    ],
)
def test_nearest_gives_exactly_the_full_matrix_answer(data, options):
    graphs, queries = collection(24, data=data), collection(8, seed=1, data=data)
    among = pairwise(graphs, **options).cost + np.diag(np.full(24, np.inf))
    for asked, cost in [(queries, pairwise(queries, graphs, **options).cost), (None, among)]:
        for k in (1, 4, 23):
            result = nearest(asked, graphs, k, **options)
            expected = np.argsort(cost, axis=1, kind="stable")[:, :k]
            np.testing.assert_array_equal(result.indices, expected)
            np.testing.assert_array_equal(result.cost, np.take_along_axis(cost, expected, axis=1))
        assert nearest(asked, graphs, 1, **options).solves < cost.size / 2


def test_nearest_takes_a_single_query():
    graphs = collection()
    assert nearest(graphs[6], graphs, 2).indices.tolist() == [[0, 6]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda graphs: pairwise([]), ValueError, "graphs is empty"),
        (lambda graphs: pairwise(graphs, []), ValueError, "others is empty"),
        (lambda graphs: pairwise(graphs[0]), TypeError, "graphs must be a sequence"),
        (lambda graphs: pairwise([graphs[0], None]), TypeError, r"graphs\[1\] must be"),
        (lambda graphs: pairwise(graphs, [Graph([[0]])]), ValueError, r"others\[0\] has no labels"),
        (lambda graphs: pairwise(graphs, n_jobs=0), ValueError, "n_jobs"),
        (lambda graphs: nearest(graphs, graphs, 0), ValueError, "k must be"),
        (lambda graphs: nearest(None, graphs, 14), ValueError, "the 13 graphs to choose from"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call(collection())
