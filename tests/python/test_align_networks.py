"""`align` and `match` on networks."""

import warnings

import networkx as nx
import numpy as np
import pytest

import gromov
from gromov import Graph


def random_edges(size, count, rng):
    edges = rng.integers(size, size=(count, 2))
    return np.unique(np.sort(edges[edges[:, 0] != edges[:, 1]]), axis=0)


def copies(size, *, nodes=(), of_edges=(), directed=False, degree=8, seed=0):
    """Each lacks a tenth of the edges. Node k of the first is node truth[k] of the second."""
    rng = np.random.default_rng(seed)
    edges = rng.permuted(random_edges(size, size * degree // 2, rng), axis=1)
    truth, graphs = rng.permutation(size), []
    features, labels = rng.normal(size=(size, 4)), rng.integers(6, size=size)
    strengths, kinds = rng.lognormal(size=len(edges)), rng.integers(4, size=len(edges))
    for places in (np.arange(size), truth):
        kept, order = rng.random(len(edges)) > 0.1, np.argsort(places)
        data = {
            "features": rng.normal(features, 0.5)[order],
            "labels": labels[order],
            "lengths": strengths[kept],
            "edge_features": (strengths * rng.lognormal(0, 0.1, len(edges)))[kept],
            "edge_labels": kinds[kept],
        }
        data = {name: data[name] for name in (*nodes, *of_edges)}
        graphs.append(Graph.from_edges(places[edges[kept]], size=size, directed=directed, **data))
    return *graphs, truth


def sparse(g, h, **keywords):
    """The sparse search alone, as large networks get it."""
    found = gromov.match(g, h, structure="adjacency", method="multiscale", trace=True, **keywords)
    assert [start.name for start in found.trace] == ["kept edges"]
    return np.array(found.pairs)[:, 1]


def part_and_whole(seed=0):
    """The whole has a dense core, of which the part has only some edges."""
    rng = np.random.default_rng(seed)
    part = random_edges(150, 450, rng)
    whole = np.r_[part, random_edges(150, 900, rng), random_edges(400, 900, rng)]
    labels, places = rng.integers(30, size=400), rng.permutation(400)
    g = Graph.from_edges(part, size=150, labels=labels[:150])
    return g, Graph.from_edges(places[whole], size=400, labels=labels[np.argsort(places)]), places


@pytest.mark.parametrize(
    "data",
    [
        {"nodes": ["features"]},
        {"nodes": ["labels"]},
        {"of_edges": ["edge_features"]},
        {"of_edges": ["lengths"]},
        {"of_edges": ["edge_labels"], "directed": True},
        {"nodes": ["features", "labels"], "of_edges": ["edge_features"], "directed": True},
    ],
    ids=str,
)
def test_each_kind_of_data_guides_the_sparse_search(data):
    g, h, truth = copies(300, degree=10, **data)
    assert np.mean(sparse(g, h, effort="fast") == truth) > 0.95


def test_known_pairs_spread():
    g, h, truth = copies(3200)
    known = [(k, truth[k]) for k in range(96)]
    found = gromov.align(g, h, landmarks=known, effort="fast")
    assert np.mean(found.partners == truth) > 0.97
    assert (found.partners[:96] == truth[:96]).all() and (found.confidence[:96] == 1).all()
    assert found.scores["related"]
    first, second = ({*map(frozenset, e)} for e in (found.partners[g._edges.ends], h._edges.ends))
    assert found.scores["edges_kept"] == len(first & second) / min(len(first), len(second))
    differing = np.bincount([node for edge in first ^ second for node in edge], minlength=len(h))
    costs = found.pairs[0].costs().h
    assert costs / costs.sum() == pytest.approx(differing / differing.sum())


def test_a_wrong_landmark_is_kept_and_misleads_no_other_node():
    g, h, truth = copies(300, nodes=["features"])
    partners = sparse(g, h, landmarks=[(0, truth[1])], effort="fast")
    assert partners[0] == truth[1] and np.mean(partners == truth) > 0.95


def test_match_places_a_part_and_reports_the_fgw_cost():
    g, h, places = part_and_whole()
    found = gromov.match(g, h)
    partners = np.array(found.pairs)[:, 1]
    assert np.mean(partners == places[:150]) > 0.95
    a, b = (nx.to_numpy_array(networkx_of(each), range(len(each))) for each in (g, h))
    structure = np.mean((a - b[np.ix_(partners, partners)]) ** 2)
    nodes = np.mean(g.labels != h.labels[partners])
    assert found.cost == pytest.approx(found.alpha * structure + (1 - found.alpha) * nodes)
    again = gromov.match(g, h, **found.options)
    assert (again.pairs, again.cost) == (found.pairs, found.cost)
    assert sorted((j, i) for i, j in gromov.match(h, g).pairs) == found.pairs


def networkx_of(graph):
    network = nx.empty_graph(len(graph))
    network.add_edges_from(graph._edges.ends.tolist())
    return network


def test_nodes_without_a_counterpart_have_no_confidence():
    g, h, places = part_and_whole()
    found = gromov.align(h, g, effort="fast")
    assert found.confidence[places[:150]].mean() > 0.9
    assert found.confidence[places[150:]].mean() < 0.02
    assert found.scores["overlap"] == 150 / 400
    fewer = gromov.align(h, g, overlap=0.2, effort="fast")
    assert np.count_nonzero(fewer.partners >= 0) == 80
    assert (fewer.partners == found.partners)[fewer.partners >= 0].all()


def test_confidence_is_shared_among_nodes_with_the_same_neighbours():
    network = nx.powerlaw_cluster_graph(100, 3, 0.3, seed=0)
    network.add_edges_from([(7, 100), (7, 101), (7, 102), (9, 103), (9, 104), (103, 104)])
    g = Graph.from_edges(list(network.edges))
    confidence = gromov.align(g, g).confidence
    assert (confidence[100:103] <= 1 / 3).all() and (confidence[103:] <= 1 / 2).all()
    assert np.median(confidence) > 0.9


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: nx.gnm_random_graph(200, 800, seed=seed),
        lambda seed: nx.powerlaw_cluster_graph(200, 3, 0.8, seed=seed),
    ],
)
def test_unrelated_networks_are_reported(make):
    with pytest.warns(UserWarning, match="look unrelated"):
        found = gromov.align(make(0), make(1), effort="fast")
    assert not found.scores["related"] and found.confidence.max() <= 0.25


def test_neither_threads_nor_numbering_change_the_result():
    g, h, _ = copies(1300, nodes=["features"])
    found = gromov.align(g, h, effort="fast", n_jobs=1)
    places = np.random.default_rng(0).permutation(len(g))
    shuffled = Graph.from_edges(
        places[g._edges.ends], size=len(g), features=g.features[np.argsort(places)]
    )
    other = gromov.align(shuffled, h, **found.options, n_jobs=3)
    assert np.array_equal(other.partners[places], found.partners)
    assert np.array_equal(other.confidence[places], found.confidence)


def test_progress_is_reported_and_can_cancel():
    def cancel(done, total):
        if 0 < done < total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gromov.align(*copies(5000)[:2], progress=cancel)


@pytest.mark.parametrize("edges", [[], [(0, 0)], [(0, 1)], [(0, 1), (1, 2), (2, 2)]])
@pytest.mark.parametrize("directed", [False, True])
def test_tiny_networks(edges, directed):
    g = Graph.from_edges(edges, size=3, directed=directed)
    with warnings.catch_warnings(action="ignore"):
        found = gromov.align(g, Graph.from_edges([(0, 1), (1, 2), (2, 3)], directed=directed))
    assert len({*found.partners} - {-1}) == 3
    assert ((found.confidence >= 0) & (found.confidence <= 1)).all()


def test_features_of_different_widths_are_refused():
    g, h = (Graph.from_edges([(0, 1)], features=np.eye(2, k)) for k in (2, 3))
    with pytest.raises(ValueError, match=r"features of a and b cannot be compared"):
        gromov.align(g, h)


def test_douban(data_dir):
    data = np.load(data_dir / "networks" / "douban.npz")
    places = np.random.default_rng(0).permutation(len(data["features2"]))
    g = Graph.from_edges(data["edges1"], features=data["features1"])
    h = Graph.from_edges(places[data["edges2"]], features=data["features2"][np.argsort(places)])
    found, (rows, columns) = gromov.align(g, h), data["pairs"].T
    is_right = found.partners[rows] == places[columns]
    assert is_right.mean() > 0.72 and found.scores["related"]
    assert is_right[found.confidence[rows] > 0.9].mean() > 0.95
