"""Graphs of nearest neighbours."""

import pickle

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

import gromov
from gromov import Graph

POINTS = np.random.default_rng(0).normal(size=(60, 5))


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev", "cosine", "correlation"])
def test_the_structure_counts_steps_between_the_nearest_points(metric):
    joined = cdist(POINTS, POINTS, metric).argsort(axis=1).argsort(axis=1) <= 6
    graph = Graph.from_points(POINTS, neighbors=6, metric=metric)
    np.testing.assert_array_equal(graph.structure, shortest_path(joined, directed=False))
    same = Graph.from_adjacency(joined, directed=False)
    np.testing.assert_array_equal(same.structure, graph.structure)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_the_unit_and_the_origin_change_nothing(scale, offset):
    points = np.tile(POINTS, 4)
    moved = Graph.from_points(points * scale + offset, neighbors=4)
    np.testing.assert_array_equal(moved.structure, Graph.from_points(points, neighbors=4).structure)


@pytest.mark.parametrize(("metric", "level"), [("cosine", 0), ("correlation", 0.3)])
def test_a_constant_point_joins_no_others(metric, level):
    plain = Graph.from_points(POINTS, neighbors=6, metric=metric).structure
    graph = Graph.from_points(np.insert(POINTS, 0, level, axis=0), neighbors=6, metric=metric)
    np.testing.assert_array_equal(graph.structure[1:, 1:], plain)
    assert len({*graph.structure[0, 1:]}) == 1 and graph.structure[0, 1] >= plain.max()


def test_the_numbering_breaks_no_ties():
    grid = np.indices((7, 6)).reshape(2, -1).T
    order = np.random.default_rng(1).permutation(len(grid))
    plain, shuffled = (Graph.from_points(p, neighbors=3).structure for p in (grid, grid[order]))
    np.testing.assert_array_equal(shuffled, plain[np.ix_(order, order)])


@pytest.mark.parametrize("name", ["a.graphml", "a.zip", None])
def test_a_stored_graph_keeps_its_points_and_its_edges(name, tmp_path):
    graph = Graph.from_points(POINTS, neighbors=4)
    if name:
        gromov.write([graph], tmp_path / name)
    (back,) = gromov.read(tmp_path / name) if name else [pickle.loads(pickle.dumps(graph))]
    np.testing.assert_array_equal(back.points, POINTS)
    np.testing.assert_array_equal(back.structure, graph.structure)


def test_a_sample_keeps_the_steps():
    graph = Graph.from_points(POINTS, neighbors=4)
    few = gromov.sample(graph, 5)
    kept = list(few.node_names)
    np.testing.assert_array_equal(few.structure, graph.structure[np.ix_(kept, kept)])


def test_of_two_undirected_entries_the_shorter_counts():
    graph = Graph.from_adjacency([[0, 5, 0], [2, 0, 0], [0, 1, 0]], directed=False)
    np.testing.assert_array_equal(graph.structure, [[0, 2, 3], [2, 0, 1], [3, 1, 0]])


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (POINTS, {"neighbors": 60}, "less than the 60 points"),
        (POINTS, {"neighbors": 0}, "neighbors must be between 1"),
        (POINTS, {"metric": "cosine"}, "needs neighbors"),
        (POINTS, {"neighbors": 2, "metric": "l7"}, "metric must be one of"),
        (POINTS, {"neighbors": 2, "structure": "cityblock"}, "metric chooses the neighbours"),
        ([[1, 2], [0, 0]], {"neighbors": 1, "metric": "cosine"}, r"points\[1\] is 0 throughout"),
        ([[3, 3], [0, 1]], {"neighbors": 1, "metric": "correlation"}, r"points\[0\] is 3"),
        ([[1, np.nan], [0, 0]], {"neighbors": 1}, r"points\[0, 1\] is nan"),
    ],
)
def test_bad_input_names_its_cause(points, options, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_points(points, **options)


@pytest.mark.parametrize(("size", "dimensions"), [(9000, 3), (3000, 30)])
def test_the_search_is_cut_into_short_steps_for_ctrl_c(monkeypatch, size, dimensions):
    points = np.random.default_rng(0).integers(0, 8, (size, dimensions)).astype(float)
    search, asked = NearestNeighbors.kneighbors, []

    def counted(self, rows, *arguments):
        asked.append(len(rows))
        return search(self, rows, *arguments)

    monkeypatch.setattr(NearestNeighbors, "kneighbors", counted)
    edges = Graph.from_points(points, neighbors=5).edges
    assert len(asked) > 1 and sum(asked) == size
    assert (edges[:, 0] != edges[:, 1]).all()
    lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
    for node in range(0, size, 97):
        expected = np.sort(np.linalg.norm(points - points[node], axis=1))[1:6]
        np.testing.assert_allclose(np.sort(lengths[(edges == node).any(axis=1)])[:5], expected)


def test_ties_do_not_depend_on_the_number_of_threads():
    points = np.random.default_rng(0).integers(0, 2, (4000, 30))
    edges = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            edges.append(Graph.from_points(points, neighbors=5).edges)
    np.testing.assert_array_equal(*edges)
