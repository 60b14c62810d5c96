import networkx as nx
import numpy as np
import pytest
from conftest import require_extra
from scipy.spatial.distance import cdist, pdist

import gromov
from gromov import Graph, plot

Figure = require_extra("matplotlib.figure").Figure

POINTS = np.random.default_rng(0).normal(size=(9, 2))
DISTANCES = cdist(POINTS, POINTS)
SHORT = Graph.from_networkx(nx.path_graph("abc"), labels=[*"CCO"], name=r"$\short$")
LONG = Graph.from_networkx(nx.path_graph(5), labels=[*"NNCCO"])
KINDS = {
    "one node": Graph([[0]]),
    "no edges": Graph.from_edges([], size=3),
    "disconnected": Graph.from_edges([(0, 1), (2, 3)], directed=True, features=range(4)),
    "adjacency": Graph.from_networkx(nx.petersen_graph(), structure="adjacency"),
    "matrix": Graph(DISTANCES, weights=range(9)),
    "line": Graph.from_points(POINTS[:, :1]),
    "one spot": Graph.from_points(np.ones((4, 3)), features=np.ones((4, 2))),
}


@pytest.fixture
def ax():
    axes = Figure(figsize=(4, 3), dpi=40).add_subplot()
    yield axes
    axes.figure.draw_without_rendering()


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_a_matching_joins_its_pairs_and_leaves_the_rest_hollow(ax):
    result = gromov.match(SHORT, LONG)
    assert plot.matching(SHORT, LONG, result, ax=ax) is ax
    arcs, _, left, _, right = ax.collections
    ends = [(left.get_offsets()["abc".index(a)], right.get_offsets()[b]) for a, b in result.pairs]
    assert np.allclose([arc[[0, -1]] for arc in arcs.get_segments()], ends)
    assert np.flatnonzero((right.get_facecolors() == 1).all(axis=1)).tolist() == result.unmatched[1]
    assert sorted(texts(ax.get_legend().get_texts())) == ["C", "N", "O"]


def test_without_node_data_partners_share_a_colour(ax):
    g, h = Graph.from_points(POINTS), Graph.from_points(POINTS[::-1])
    plot.matching(g, h, gromov.match(g, h), ax=ax)
    left, right = (ax.collections[k].get_facecolors() for k in (2, 4))
    assert np.array_equal(left, right[::-1]) and len(np.unique(left, axis=0)) > 5


@pytest.mark.parametrize("graph", KINDS.values(), ids=KINDS)
def test_every_kind_of_graph_can_be_drawn(ax, graph):
    plot.matching(graph, graph, gromov.gromov_wasserstein(graph, graph), ax=ax)
    plot.barycenter(graph, [graph, graph], ax=ax)
    nodes = [each.get_offsets() for each in ax.collections if hasattr(each, "get_sizes")]
    assert [len(places) for places in nodes] == [len(graph)] * 5
    assert np.isfinite(np.array(nodes)).all()


def test_a_plan_shows_its_masses_and_names(ax):
    result = gromov.gromov_wasserstein(SHORT, LONG)
    plot.plan(result, SHORT, LONG, ax=ax)
    assert np.array_equal(ax.images[0].get_array(), result.plan.toarray())
    assert texts(ax.get_yticklabels()) == ["a", "b", "c"]


def test_a_matrix_is_ordered_by_group(ax):
    plot.distance_matrix(DISTANCES, groups=[*"vuvuvuvuv"], names=[*"012345678"], ax=ax)
    order = [int(name) for name in texts(ax.get_yticklabels())]
    assert [k % 2 for k in order] == [1] * 4 + [0] * 5
    assert np.array_equal(ax.images[0].get_array(), DISTANCES[np.ix_(order, order)])


@pytest.mark.parametrize("groups", [None, [*"uvwuvwuvw"], POINTS[:, 0]])
def test_a_map_recovers_points_in_the_plane(ax, groups):
    plot.distance_map(DISTANCES, groups=groups, ax=ax)
    assert np.allclose(pdist(ax.collections[0].get_offsets()), pdist(POINTS))


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda ax: plot.plan(np.eye(3), SHORT, LONG, ax=ax), "h has 5 nodes"),
        (lambda ax: plot.plan(np.zeros((2, 2)), ax=ax), "some mass"),
        (lambda ax: plot.matching(LONG, SHORT, gromov.match(SHORT, LONG), ax=ax), "not of g and h"),
        (lambda ax: plot.barycenter(SHORT, [], ax=ax), "empty"),
        (lambda ax: plot.distance_map(POINTS, ax=ax), "square"),
        (lambda ax: plot.distance_matrix(DISTANCES, groups=[1], ax=ax), "for 9 graphs"),
    ],
)
def test_bad_input_is_named(ax, draw, cause):
    with pytest.raises(ValueError, match=cause):
        draw(ax)
