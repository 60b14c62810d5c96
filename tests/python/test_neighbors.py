"""Graphs of nearest neighbours."""

import pickle

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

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
