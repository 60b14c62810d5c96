"""Edge labels and edge features, held against the four-fold sum."""

import itertools
import pickle
import types

import networkx as nx
import numpy as np
import pytest
from conftest import require_extra

import gromov
from gromov import Graph
from gromov._tiled.fingerprint import fingerprint

KINDS = ["labels", "features", "both", "directed"]


def random_graph(rng, size, kind="both", **options):
    directed = kind == "directed"
    pairs = [(i, k) for i in range(size) for k in range(0 if directed else i + 1, size)]
    edges = [pair for pair in pairs if rng.random() < 0.4 or pair[1] == pair[0] + 1]
    labels = rng.choice(["single", "double", "triple"], (len(edges), 2))
    return Graph.from_edges(
        edges,
        size=size,
        directed=directed,
        edge_labels=None if kind == "features" else labels,
        edge_features=None if kind == "labels" else rng.normal(size=(len(edges), 2)),
        **{"features": rng.normal(size=size)} | options,
    )


def random_pair(kind, sizes=(6, 8), seed=0):
    rng = np.random.default_rng(seed)
    return [random_graph(rng, size, kind) for size in sizes]


def between_all_nodes(graph):
    """The labels, with "" for no edge, and the features, each as n × n × 2."""
    labels = np.full((len(graph), len(graph), 2), "", dtype=object)
    features = np.zeros(labels.shape)
    for full, rows in [(labels, graph.edge_labels), (features, graph.edge_features)]:
        if rows is not None and len(rows):
            full[tuple(graph.edges.T)] = rows
            if not graph._edge_data.edges.directed:
                full[tuple(graph.edges.T[::-1])] = rows
    return labels, features


def losses(g, h, beta, q=2):
    """By i, k, j and l."""
    (a, x), (b, y) = between_all_nodes(g), between_all_nodes(h)
    edges = (a[:, :, None, None] != b).sum(-1) + ((x[:, :, None, None] - y) ** 2).sum(-1)
    return np.abs(g.structure[:, :, None, None] - h.structure) ** q + beta * edges


def cost_of(plan, g, h, alpha=0.5, beta=1, q=2):
    plan = plan.toarray() if hasattr(plan, "toarray") else plan
    nodes = (np.abs(g.features - h.features.T) ** q * plan).sum()
    return (1 - alpha) * nodes + alpha * np.einsum("ikjl,ij,kl", losses(g, h, beta, q), plan, plan)


def renumbered(graph, rng):
    order = rng.permutation(len(graph))
    rows = rng.permutation(len(graph.edges))
    return Graph.from_edges(
        np.argsort(order)[graph.edges[rows]],
        size=len(graph),
        directed=graph._edges.directed,
        features=None if graph.features is None else graph.features[order],
        edge_labels=None if graph.edge_labels is None else graph.edge_labels[rows],
        edge_features=None if graph.edge_features is None else graph.edge_features[rows],
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"effort": "fast"},
        {"effort": "thorough"},
        {"q": 1.5},
        {"mass": 0.6},
        {"semirelaxed": True},
        {"regularization": 0.1},
        {"regularization": 0.1, "mass": 0.6},
        {"landmarks": [(0, 1)]},
    ],
    ids=str,
)
def test_the_cost_is_the_four_fold_sum(kind, variant):
    g, h = random_pair(kind)
    result = gromov.fused_gromov_wasserstein(g, h, alpha=0.7, beta=3, **variant)
    expected = cost_of(result.plan, g, h, 0.7, 3, variant.get("q", 2))
    assert result.cost == pytest.approx(expected, rel=1e-8)
    shares = gromov.node_costs(g, h, result.plan, alpha=0.7, beta=3, q=variant.get("q", 2))
    assert np.nansum(shares.g) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("kind", KINDS)
def test_the_unbalanced_cost_is_that_sum_and_the_penalty(kind):
    g, h = random_pair(kind)
    result = gromov.fused_gromov_wasserstein(g, h, marginal_penalty=1, regularization=0.05)
    plan, penalty = result.plan.toarray(), 0
    for sums, weights in [(plan.sum(1), g.weights), (plan.sum(0), h.weights)]:
        a, b = np.outer(sums, sums), np.outer(weights, weights)
        penalty += (a * np.log(a / b) - a + b).sum()
    assert result.cost == pytest.approx(cost_of(plan, g, h) + penalty, rel=1e-8)


@pytest.mark.parametrize("beta", [0.1, 1, 1000])
def test_trees_with_bond_types_get_stationary_plans_at_their_cost(beta):
    """Their hop counts are large enough for the descent in integers, unless beta outweighs them."""
    rng = np.random.default_rng(0)

    def tree(size):
        edges = [(rng.integers(max(node - 3, 0), node), node) for node in range(1, size)]
        labels = rng.choice(["single", "double"], (len(edges), 2))
        return Graph.from_edges(edges, edge_labels=labels, features=rng.integers(2, size=size))

    for size in range(8, 16):
        g, h = tree(size), tree(17)
        result = gromov.fused_gromov_wasserstein(g, h, beta=beta, effort="fast")
        assert result.cost == pytest.approx(cost_of(result.plan, g, h, beta=beta), rel=1e-13)
        plan = result.plan.toarray()
        structure = np.einsum("ikjl,kl->ij", losses(g, h, beta), plan)
        gradient = (g.features - h.features.T) ** 2 / 2 + structure
        assert (gradient * plan).sum() == pytest.approx(gromov.transport(gradient).cost, rel=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_plans_are_stationary_and_above_the_bound(kind):
    for seed in range(8):
        g, h = random_pair(kind, seed=seed)
        result = gromov.fused_gromov_wasserstein(g, h, beta=5, effort="fast")
        plan, loss = result.plan.toarray(), losses(g, h, 5)
        gradient = (g.features - h.features.T) ** 2 + np.einsum(
            "ikjl,kl->ij", loss + loss.transpose(1, 0, 3, 2), plan
        )
        best = gromov.transport(gradient, g.weights, h.weights).cost
        assert (gradient * plan).sum() == pytest.approx(best, rel=1e-6)
        assert gromov.lower_bound(g, h, beta=0) < gromov.lower_bound(g, h, beta=5) <= result.cost


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sizes", [(5, 5), (4, 6)])
def test_match_finds_the_best_of_all_matchings(kind, sizes):
    g, h = random_pair(kind, sizes)
    plans = (
        np.eye(len(h))[list(p)] / len(g) for p in itertools.permutations(range(len(h)), len(g))
    )
    best = min(cost_of(plan, g, h, beta=4) for plan in plans)
    assert gromov.match(
        g, h, structure=None, alpha=0.5, beta=4, effort="thorough"
    ).cost == pytest.approx(best)


@pytest.mark.parametrize("kind", KINDS)
def test_the_numbering_changes_nothing(kind):
    rng = np.random.default_rng(1)
    g, h = (random_graph(rng, size, kind, features=None) for size in (9, 12))
    assert gromov.gromov_wasserstein(g, renumbered(g, rng)).cost == 0
    other = gromov.gromov_wasserstein(renumbered(h, rng), renumbered(g, rng))
    assert other.cost == gromov.gromov_wasserstein(g, h).cost


def test_graphs_that_differ_only_in_where_their_labels_are_differ():
    ring = [(k, (k + 1) % 6) for k in range(6)]
    rings = [Graph.from_edges(ring, edge_labels=[*text]) for text in ("ababab", "aaabbb", "bababa")]
    costs = gromov.pairwise(rings, beta=1).cost
    assert costs[0, 1] == costs[1, 2] == pytest.approx(4 / 36) and costs[0, 2] == 0
    assert not gromov.pairwise(rings, beta=0).cost.any()
    assert len({fingerprint([graph]) for graph in rings}) == 3


def test_beta_0_gives_the_bits_of_graphs_without_edge_data():
    g, h = random_pair("both")
    bare = [graph._replace(edge_labels=None, edge_features=None) for graph in (g, h)]
    expected = gromov.fused_gromov_wasserstein(*bare).cost
    assert gromov.fused_gromov_wasserstein(g, h, beta=0).cost == expected
    assert gromov.fused_gromov_wasserstein(g, bare[1], beta=0).cost == expected
    with pytest.raises(ValueError, match="h has no edge labels or edge features, but g has"):
        gromov.fused_gromov_wasserstein(g, bare[1])


def test_a_graph_without_edges_fits_any_edge_data():
    g, _ = random_pair("both")
    lone = Graph.from_edges([], size=2, features=[0, 1], edge_labels=[])
    result = gromov.fused_gromov_wasserstein(g, lone)
    assert result.cost == pytest.approx(cost_of(result.plan, g, lone))


def test_auto_alpha_counts_the_edge_term():
    g, h = random_pair("both", (7, 7))
    both = list(itertools.product((g, h), repeat=2))
    nodes = np.mean([(a.features - b.features.T) ** 2 for a, b in both])
    structure = np.mean([losses(a, b, 20) for a, b in both])
    alpha = gromov.fused_gromov_wasserstein(g, h, alpha="auto", beta=20).alpha
    assert alpha == pytest.approx(nodes / (nodes + structure), rel=0.01)


def test_pairwise_nearest_and_stores_agree_with_single_pairs(tmp_path):
    require_extra("zarr")
    graphs = random_pair("both", (4, 5, 6, 7, 8))
    single = [[gromov.fused_gromov_wasserstein(g, h, beta=2).cost for h in graphs] for g in graphs]
    stored = gromov.pairwise(graphs, alpha=0.5, beta=2, out=tmp_path / "d.zarr")
    assert (
        stored.cost[:].tolist()
        == gromov.pairwise(graphs, alpha=0.5, beta=2).cost.tolist()
        == single
    )
    assert (
        gromov.nearest(graphs, graphs, 3, alpha=0.5, beta=2).cost.tolist()
        == np.sort(single)[:, :3].tolist()
    )
    with pytest.raises(ValueError, match="beta"):
        gromov.pairwise(graphs, beta=1, out=tmp_path / "d.zarr")


@pytest.mark.parametrize("kind", KINDS)
def test_a_barycenter_has_the_best_edge_data_for_its_plans(kind):
    graphs = random_pair(kind, (6, 6, 7))
    result = gromov.barycenter(graphs, 6, alpha=0.5, beta=2, tolerance=0)

    def mean_cost(graph):
        return np.mean(
            [cost_of(p, graph, g, beta=2) for p, g in zip(result.plans, graphs, strict=True)]
        )

    assert result.cost == pytest.approx(mean_cost(result.graph))
    assert (np.diff(result.history) <= 0).all()
    labels, features = between_all_nodes(result.graph)
    for i, k in itertools.permutations(range(6), 2):
        for label, step in itertools.product(["", "single", "double"], [0, 0.1]):
            a, x = labels.copy(), features.copy()
            a[i, k], x[i, k] = label, (x[i, k] + step) * bool(label)
            other = Graph(
                result.graph.structure,
                features=result.graph.features,
                edge_labels=None if kind == "features" else a,
                edge_features=None if kind == "labels" else x,
            )
            assert mean_cost(other) >= result.cost - 1e-7


def test_the_barycenter_of_copies_gives_back_their_edges():
    rng = np.random.default_rng(2)
    g = random_graph(rng, 7)
    average = gromov.barycenter([g, renumbered(g, rng)]).graph
    assert gromov.fused_gromov_wasserstein(gromov.recover_edges(average), g).cost < 1e-20


def test_centroids_that_have_lost_all_edges_can_still_be_compared():
    graphs = random_pair("labels", (6, 7, 8, 9))
    average = pickle.loads(pickle.dumps(gromov.barycenter(graphs, 1).graph))
    assert len(average.edges) == 0
    result = gromov.fused_gromov_wasserstein(average, graphs[0])
    assert result.cost == pytest.approx(cost_of(result.plan, average, graphs[0]))
    model = gromov.GraphKMeans(2, n_init=1).fit(graphs)
    assert model.transform(graphs).shape == (4, 2)


def test_gradients_agree_with_finite_differences():
    torch, losses = require_extra("torch"), require_extra("gromov.torch")
    rng = np.random.default_rng(3)
    h = random_graph(rng, 5, "features")
    structure, features = rng.random((4, 4)), rng.normal(size=4)
    edges = rng.normal(size=(4, 4, 2)) * (rng.random((4, 4, 1)) < 0.6)

    def cost(edges, weights, alpha):
        g = losses.Graph(structure, features=features, edge_features=edges, weights=weights)
        return losses.fused_gromov_wasserstein(g, h, alpha=alpha, beta=2, effort="thorough")

    inputs = [torch.tensor(v, dtype=float, requires_grad=True) for v in (edges, rng.random(4), 0.4)]
    assert torch.autograd.gradcheck(cost, inputs, eps=1e-6, atol=1e-5)


def test_all_constructors_agree():
    g, h = random_pair("both")
    labels, features = between_all_nodes(g)
    matrices = {"features": g.features, "edge_labels": labels, "edge_features": features}
    data = types.SimpleNamespace(
        edge_index=np.vstack([g.edges, g.edges[:, ::-1]]).T,
        num_nodes=len(g),
        x=g.features,
        kinds=np.tile(g.edge_labels, (2, 1)),
        edge_attr=np.tile(g.edge_features, (2, 1)),
    )
    others = [
        Graph(g.structure, **matrices),
        Graph.from_adjacency(g.adjacency, **matrices),
        Graph.from_networkx(
            g.to_networkx(), features="features", edge_labels="label", edge_features="features"
        ),
        Graph.from_pyg(data, edge_labels="kinds", edge_features="edge_attr"),
        pickle.loads(pickle.dumps(g)),
        gromov.sample(g, len(g)),
    ]
    expected = gromov.fused_gromov_wasserstein(g, h).cost
    assert gromov.pairwise(others, [h], alpha=0.5, beta=1).cost.ravel().tolist() == [
        expected
    ] * len(others)


def test_named_columns_pair_by_name():
    frame = require_extra("pandas").DataFrame({"a": [1.0, 2.0], "b": [5.0, 7.0]})
    g, h = (Graph.from_edges([(0, 1), (1, 2)], edge_features=f) for f in (frame, frame[["b", "a"]]))
    assert gromov.gromov_wasserstein(g, h).cost == 0


def test_a_sample_keeps_the_edges_between_its_nodes():
    g, _ = random_pair("both", (9, 2))
    part = gromov.sample(g, 6)
    for whole, kept in zip(between_all_nodes(g), between_all_nodes(part), strict=True):
        np.testing.assert_array_equal(whole[np.ix_(part.node_names, part.node_names)], kept)


@pytest.mark.parametrize("name", ["graphs.graphml", "graphs.zip"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("source", ["edges", "lengths", "matrix"])
def test_written_graphs_come_back_whole(name, kind, source, tmp_path):
    graphs = [*random_pair(kind), Graph.from_edges([], size=1, features=[1.0])]
    if source == "lengths":
        edges = graphs[0]._edges._replace(lengths=np.arange(1.0, 1 + len(graphs[0].edges)))
        source = type(graphs[0]._source)(structure="shortest_path", edges=edges)
        graphs[0] = graphs[0]._replace(source=source, edge_list=edges)
    elif source == "matrix":
        graphs += [gromov.barycenter(graphs[:2], size).graph for size in (1, 5)]
    gromov.write(graphs, tmp_path / name)
    found = gromov.read(tmp_path / name)
    assert fingerprint(found) == fingerprint(graphs)
    bare = gromov.read(tmp_path / name, edge_labels=[], edge_features=[])
    assert all(g.edge_labels is None and g.edge_features is None for g in bare)


def test_edge_attributes_of_files_are_used_when_named(tmp_path):
    (tmp_path / "g.csv").write_text("source,target,Bond,energy\na,b,single,1.5\nb,c,double,2\n")
    [g] = gromov.read(tmp_path / "g.csv", edge_labels="bond", edge_features="energy")
    assert (g.edge_labels.tolist(), g.edge_features.tolist()) == (
        ["single", "double"],
        [[1.5], [2]],
    )
    assert gromov.read(tmp_path / "g.csv")[0].edge_labels is None
    with pytest.raises(ValueError, match="no edge attribute 'type'"):
        gromov.read(tmp_path / "g.csv", edge_labels="type")


def test_mutag_has_bond_types(data_dir):
    graphs = gromov.read(data_dir / "tu" / "MUTAG.zip", edge_labels="labels")[:20]
    assert {label for graph in graphs for label in graph.edge_labels} >= {0, 1, 2}
    assert gromov.pairwise(graphs).cost.sum() > gromov.pairwise(graphs, beta=0).cost.sum()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Graph.from_edges([(0, 1)], edge_labels=[1, 2]), "2 rows for 1 edges"),
        (lambda: Graph.from_edges([(0, 1)], edge_features=[np.nan]), "edge_features"),
        (lambda: Graph.from_edges([(0, 1), (1, 0)], edge_labels=[1, 2]), "given twice"),
        (lambda: Graph(np.eye(2), edge_labels=np.eye(3)), "for 3 nodes, not 2"),
        (lambda: Graph(np.eye(2), edge_features=[1, 2]), "for every two nodes"),
        (lambda: Graph.from_adjacency(1 - np.eye(2), edge_labels=[[0, 1], [2, 0]]), "symmetric"),
        (lambda: Graph.from_networkx(nx.path_graph(2), edge_labels="bond"), "no attribute 'bond'"),
        (lambda: gromov.pairwise(random_pair("both"), beta=-1), "beta must be"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
