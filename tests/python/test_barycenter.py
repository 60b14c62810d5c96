import itertools

import networkx as nx
import numpy as np
import ot
import pytest
import scipy.optimize

import gromov
from gromov import Graph, barycenter, recover_edges
from gromov.datasets import community_graphs, noisy_cycles

KINDS = {
    "structure": {"alpha": 1},
    "features": {},
    "unsquared features": {"feature_power": 1},
    "labels": {"feature_metric": "hamming"},
    "median structure": {"alpha": 1, "q": 1},
    "median features": {"q": 1},
    "median labels": {"feature_metric": "hamming", "q": 1},
}
every_kind = pytest.mark.parametrize("options", KINDS.values(), ids=KINDS)


def random_graphs(seed, directed=False, count=5):
    random = np.random.default_rng(seed)
    graphs = []
    for size in random.integers(4, 9, count):
        graph = nx.gnp_random_graph(int(size), 0.4, random, directed=directed)
        graphs.append(
            Graph.from_networkx(
                graph,
                features=random.normal(size=(size, 2)),
                labels=random.choice(["C", "N", "O"], (size, 2)),
                weights=random.integers(1, 4, size),
            )
        )
    return graphs


def renumbered(graph, order):
    return Graph(
        graph.structure[np.ix_(order, order)],
        features=None if graph.features is None else graph.features[order],
        labels=None if graph.labels is None else graph.labels[order],
        weights=graph.weights[order],
    )


def cost_by_definition(center, graphs, plans, options, graph_weights=None):
    alpha, q = options.get("alpha", 0.5), options.get("q", 2)
    costs = []
    for graph, sparse in zip(graphs, plans, strict=True):
        plan = sparse.toarray()
        np.testing.assert_allclose(plan.sum(axis=1), center.weights, atol=1e-12)
        np.testing.assert_allclose(plan.sum(axis=0), graph.weights, atol=1e-12)
        gaps = abs(center.structure[:, None, :, None] - graph.structure[None, :, None, :])
        apart = 0
        if center.features is not None:
            apart = np.linalg.norm(center.features[:, None] - graph.features, axis=2)
        labels = 0 if center.labels is None else (center.labels[:, None] != graph.labels).sum(2)
        power = options.get("feature_power", q)
        if center.features is None:
            nodes = labels**power
        else:
            nodes = apart**power + options.get("label_scale", 0) ** power * labels
        costs.append(
            alpha * np.einsum("ijkl,ij,kl", gaps**q, plan, plan)
            + (1 - alpha) * np.sum(nodes * plan)
        )
    return np.average(costs, weights=graph_weights)


def same_graph(g, h):
    return all(
        np.array_equal(getattr(g, part), getattr(h, part))
        for part in ("structure", "features", "labels", "weights")
    )


@every_kind
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_cost_is_that_of_the_plans_and_never_rises(options, directed, seed):
    graphs, shares = random_graphs(seed, directed), [3, 1, 0, 2, 2]
    weights = [1, 2, 0, 1, 3, 1]
    result = barycenter(graphs, graph_weights=shares, weights=weights, **options)
    expected = cost_by_definition(result.graph, graphs, result.plans, result.options, shares)
    assert result.cost == pytest.approx(expected, rel=1e-10)
    assert result.converged
    assert result.history[-1] == result.cost
    assert np.all(np.diff(result.history) <= 0)
    np.testing.assert_allclose(result.graph.weights, np.divide(weights, 8))
    assert not np.diag(result.graph.structure).any()
    assert np.array_equal(result.graph.structure, result.graph.structure.T) != directed


@every_kind
def test_no_change_to_the_graph_lowers_the_cost_of_its_plans(options):
    graphs = random_graphs(7)
    result = barycenter(graphs, 4, tolerance=0, **options)
    center = result.graph

    def cost_with(**parts):
        parts = {
            name: getattr(center, name) for name in ("structure", "features", "labels")
        } | parts
        return cost_by_definition(Graph(**parts), graphs, result.plans, result.options)

    least = result.cost * (1 - 1e-7)
    for (i, k), step in itertools.product(itertools.permutations(range(4), 2), (-0.01, 0.01)):
        structure = center.structure.copy()
        structure[i, k] += step
        assert cost_with(structure=structure) >= least
    if center.features is not None:
        found = scipy.optimize.minimize(
            lambda flat: cost_with(features=flat.reshape(4, 2)), center.features.ravel() + 0.01
        )
        assert found.fun >= least
    if center.labels is not None:
        for place, label in itertools.product(np.ndindex(4, 2), "CNO"):
            labels = center.labels.copy()
            labels[place] = label
            assert cost_with(labels=labels) >= least


@every_kind
def test_numbering_order_and_threads_change_nothing(options):
    graphs, random = random_graphs(1), np.random.default_rng(0)
    shuffled = [renumbered(graph, random.permutation(len(graph))) for graph in graphs[::-1]]
    plain = [renumbered(graph, np.arange(len(graph))) for graph in graphs]
    first = barycenter(plain, 6, n_jobs=1, **options)
    second = barycenter(shuffled, 6, n_jobs=9, **options)
    assert first.cost == second.cost
    assert same_graph(first.graph, second.graph)


@every_kind
def test_the_barycenter_of_copies_is_the_graph(options):
    graph, random = random_graphs(2)[0], np.random.default_rng(0)
    copies = [renumbered(graph, random.permutation(len(graph))) for _ in range(4)]
    result = barycenter(copies, weights=graph.weights, **options)
    assert result.cost == 0
    assert cost_by_definition(result.graph, copies, result.plans, options) < 1e-14


def test_copies_of_a_symmetric_graph_give_back_its_edges():
    petersen = Graph.from_networkx(nx.petersen_graph())
    random = np.random.default_rng(0)
    result = barycenter(renumbered(petersen, random.permutation(10)) for _ in range(5))
    assert nx.is_isomorphic(recover_edges(result.graph).to_networkx(), nx.petersen_graph())


def test_noisy_cycles_give_a_clean_cycle():
    results = (barycenter(noisy_cycles(seed=seed), 15, alpha=0.95, seed=seed) for seed in range(10))
    graphs = (recover_edges(result.graph).to_networkx() for result in results)
    assert sum(nx.is_isomorphic(graph, nx.cycle_graph(15)) for graph in graphs) >= 9


def test_the_cost_is_no_higher_than_pots():
    graphs = noisy_cycles()
    features, structure, log = ot.gromov.fgw_barycenters(
        15,
        [np.array(graph.features) for graph in graphs],
        [np.array(graph.structure) for graph in graphs],
        alpha=0.95,
        max_iter=20,
        random_state=0,
        log=True,
    )
    plans = [scipy.sparse.csr_array(plan) for plan in log["T"]]
    theirs = cost_by_definition(Graph(structure, features=features), graphs, plans, {"alpha": 0.95})
    assert barycenter(graphs, 15, alpha=0.95).cost <= theirs


@pytest.mark.parametrize("seed", range(3))
def test_more_effort_never_costs_more(seed):
    fast, balanced, thorough = (
        barycenter(noisy_cycles(seed=seed), 10, effort=effort).cost
        for effort in ("fast", "balanced", "thorough")
    )
    assert fast >= balanced >= thorough


@pytest.mark.parametrize("t", [0, 0.25, 0.5, 1])
def test_two_graphs_and_a_weight_give_a_point_on_the_geodesic(t):
    g, h = (Graph.from_points(p) for p in np.random.default_rng(0).normal(size=(2, 6, 2)))
    between = barycenter([g, h], graph_weights=[1 - t, t]).graph
    whole, from_g, from_h = (
        gromov.gromov_wasserstein(a, b, effort="thorough").distance
        for a, b in ((g, h), (g, between), (h, between))
    )
    assert (from_g, from_h) == pytest.approx((t * whole, (1 - t) * whole))


def test_graph_weights_are_normalised():
    graphs = random_graphs(0, count=2)
    assert same_graph(barycenter(graphs, graph_weights=[1, 1]).graph, barycenter(graphs).graph)


def test_medians_ignore_an_outlier():
    graphs = [Graph([[0, d], [d, 0]], features=[0, 10 * d]) for d in (1, 2, 1000)]
    center = barycenter(graphs, q=1).graph
    assert center.structure[0, 1] == 2
    assert sorted(center.features[:, 0]) == [0, 20]


@pytest.mark.parametrize("labels", [["a", "b", "a"], [7, -1, 7], [["a", 1], [2, 1], ["a", 1]]])
def test_labels_give_the_most_common_label(labels):
    center = barycenter([Graph([[0]], labels=[label]) for label in labels]).graph
    assert center.labels.tolist() == [labels[0]]
    assert center.features is None


def test_self_loops_are_averaged():
    assert barycenter([Graph([[1]]), Graph([[3]])]).graph.structure == [[2]]


@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_the_answer_scales(scale):
    random = np.random.default_rng(0)
    clouds = [random.normal(size=(size, 2)) for size in (5, 7, 8)]
    plain, scaled = (barycenter([Graph.from_points(s * c) for c in clouds]) for s in (1, scale))
    assert scaled.cost == pytest.approx(scale**2 * plain.cost, rel=1e-4, abs=0)


@pytest.mark.parametrize(("fixed", "free"), [("structure", "features"), ("features", "structure")])
def test_a_fixed_part_is_kept_and_the_other_converges(fixed, free):
    *graphs, init = noisy_cycles()
    result = barycenter(graphs, init=init, fixed=fixed, tolerance=0)
    assert np.array_equal(getattr(result.graph, fixed), getattr(init, fixed))
    assert not np.allclose(getattr(result.graph, free), getattr(init, free))
    assert result.converged
    assert len(result.history) > 3


def test_a_bare_structure_gets_features():
    graphs = noisy_cycles()
    init = Graph.from_networkx(nx.cycle_graph("abcdefghijklmno"))
    result = barycenter(graphs, init=init, fixed="structure")
    assert result.graph.node_names == init.node_names
    assert np.ptp(result.graph.features) > 1.5
    assert result.cost == pytest.approx(
        cost_by_definition(result.graph, graphs, result.plans, result.options)
    )


def test_an_initial_diagonal_is_dropped():
    result = barycenter(noisy_cycles(), init=Graph(np.ones((3, 3))), alpha=1)
    assert not np.diag(result.graph.structure).any()


def test_the_round_limit_leaves_feasible_plans():
    graphs = noisy_cycles()
    result = barycenter(graphs, max_rounds=1)
    assert not result.converged
    assert len(result.history) == 2
    assert result.cost == pytest.approx(
        cost_by_definition(result.graph, graphs, result.plans, result.options)
    )


@pytest.mark.parametrize("size", [1, 2, 30])
def test_single_nodes_empty_graphs_and_zero_weights(size):
    graphs = [
        Graph([[0]], features=[1]),
        Graph.from_edges([], size=3, features=[0, 1, 2]),
        Graph.from_edges([(0, 1), (1, 2)], features=[0, 5, 2], weights=[1, 0, 1]),
    ]
    result = barycenter(graphs, size)
    assert result.cost == pytest.approx(
        cost_by_definition(result.graph, graphs, result.plans, result.options)
    )
    assert len(recover_edges(result.graph)) == size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"q": 3}, r"q = 2 \(means\) or q = 1 \(medians\), not q = 3"),
        ({"feature_power": 1.5}, "feature_power = 2"),
        ({"size": 0}, "size must be at least 1"),
        ({"size": 3, "weights": [1, 1]}, "weights has 2 entries"),
        ({"graph_weights": [1, 1]}, "graph_weights has 2 entries"),
        ({"graph_weights": [1, 1, -1, 1, 1]}, r"graph_weights\[2\] is negative"),
        ({"fixed": "structure"}, "fixed needs init"),
        ({"fixed": "edges"}, "fixed must be one of"),
        ({"fixed": "features", "init": Graph([[0]])}, "init has no features"),
        ({"fixed": "features", "init": Graph([[0]]), "alpha": 1}, "compares no features"),
        ({"init": Graph([[0]], features=[1])}, "init has features with 1 columns"),
        ({"init": Graph([[0]]), "size": 2}, "size is 2, but init has 1"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"tolerance": np.nan}, "tolerance"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        barycenter(random_graphs(0), **options)


def test_no_graphs_and_too_many_nodes_are_refused():
    with pytest.raises(ValueError, match="graphs is empty"):
        barycenter([], 3)
    with pytest.raises(MemoryError, match="10000000 nodes"):
        barycenter(random_graphs(0), 10**7)


@pytest.mark.parametrize(
    "graph",
    [
        Graph.from_networkx(nx.grid_2d_graph(4, 5), name="grid"),
        Graph.from_networkx(nx.complete_graph(6)),
        Graph.from_networkx(nx.disjoint_union(nx.complete_graph(9), nx.complete_graph(8))),
        Graph.from_networkx(nx.cycle_graph(7, nx.DiGraph)),
        Graph.from_edges(list(nx.cycle_graph(8).edges), lengths=[1, 3, 2, 0.5, 1, 4, 2, 1]),
        community_graphs(4)[0][3],
    ],
)
@pytest.mark.parametrize("structure", ["shortest_path", "adjacency"])
def test_a_graphs_own_edges_are_recovered(graph, structure):
    source = Graph.from_adjacency(graph.adjacency, structure=structure, node_names=graph.node_names)
    found = recover_edges(source, structure=structure)
    np.testing.assert_allclose(found.adjacency.toarray(), graph.adjacency.toarray())
    assert found.node_names == source.node_names


@pytest.mark.parametrize("structure", ["shortest_path", "adjacency"])
def test_edges_are_recovered_through_noise_at_any_scale(structure):
    grid = Graph.from_networkx(nx.grid_2d_graph(4, 5), structure=structure)
    noise = np.triu(np.random.default_rng(0).uniform(-0.3, 0.3, (20, 20)), 1)
    found = recover_edges(Graph(70 * (grid.structure + noise + noise.T)), structure=structure)
    assert np.array_equal(found.adjacency.toarray() != 0, grid.adjacency.toarray() != 0)


def test_negative_values_are_no_shortest_paths():
    with pytest.raises(ValueError, match="negative"):
        recover_edges(Graph([[0, -1], [-1, 0]]))


def test_distant_groups_of_an_average_stay_connected():
    graphs, _ = community_graphs(10, communities=[2])
    assert nx.is_connected(recover_edges(barycenter(graphs, effort="fast").graph).to_networkx())
