"""The starts of the exact search: alignments, annealed networks and partitions, and walks."""

import itertools
import pickle

import networkx as nx
import numpy as np
import ot
import pytest
from reference import assert_feasible, random_graph, renumbered
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_mutual_info_score

import gromov
from gromov import Graph, fused_gromov_wasserstein, gromov_wasserstein, match

EFFORTS = ("fast", "balanced", "thorough")


def squared_loss(g, h, plan):
    plan = plan.toarray()
    c, d, a, b = g.structure, h.structure, plan.sum(axis=1), plan.sum(axis=0)
    return a @ c**2 @ a + b @ d**2 @ b - 2 * np.sum(plan * (c @ plan @ d.T))


def sparse_matrix(rng, size, directed=False):
    links = rng.random((size, size)) < 4 / size
    return 1.0 * (links if directed else links | links.T)


def cloud(rng, size, dimension=2):
    points = rng.normal(size=(size, dimension))
    return cdist(points, points)


# Each reaches another start, or strains single precision.
STRUCTURES = {
    "cloud": lambda rng, n: Graph(cloud(rng, n)),
    "cloud in 12-D": lambda rng, n: Graph(cloud(rng, n, 12)),
    "offset": lambda rng, n: Graph(cloud(rng, n) + 1e3),
    "huge": lambda rng, n: Graph(cloud(rng, n) * 1e100),
    "weights over 40 decades": lambda rng, n: Graph(cloud(rng, n), weights=1e-40 ** rng.random(n)),
    "repeated points": lambda rng, n: Graph.from_points(rng.integers(3, size=(n, 2))),
    "constant": lambda rng, n: Graph(np.full((n, n), rng.random())),
    "rank one": lambda rng, n: Graph(np.outer(*2 * [rng.normal(size=n)])),
    "directed noise": lambda rng, n: Graph(rng.normal(size=(n, n))),
    "adjacency": lambda rng, n: Graph(sparse_matrix(rng, n)),
    "directed adjacency": lambda rng, n: Graph(sparse_matrix(rng, n, directed=True)),
    "weighted adjacency": lambda rng, n: Graph(
        sparse_matrix(rng, n), weights=1e-9 ** rng.random(n)
    ),
    "hop counts": lambda rng, n: Graph.from_adjacency(sparse_matrix(rng, n)),
}


@pytest.mark.parametrize("sizes", [(9, 70), (66, 75)])
@pytest.mark.parametrize("kind", STRUCTURES)
def test_every_start_keeps_the_guarantees(kind, sizes):
    rng = np.random.default_rng(0)
    g, h = (STRUCTURES[kind](rng, size) for size in sizes)
    results = [gromov_wasserstein(g, h, effort=effort) for effort in EFFORTS]
    for result in results:
        assert_feasible(result.plan, g.weights, h.weights)
        noise = 1e-12 * np.mean(g.structure**2)
        assert result.cost == pytest.approx(squared_loss(g, h, result.plan), rel=1e-9, abs=noise)
    assert results[0].cost >= results[1].cost >= results[2].cost
    assert gromov_wasserstein(renumbered(h, rng), renumbered(g, rng)).cost == results[1].cost
    assert gromov.pairwise([g, h]).cost[0, 1] == results[1].cost
    assert gromov.nearest(g, [h], 1, effort="fast").cost[0, 0] == results[0].cost


@pytest.mark.parametrize("alpha", [1e-12, 0.01, 0.5, 1 - 1e-12])
@pytest.mark.parametrize("data", ["features", "labels"])
def test_node_data_of_any_weight_end_no_higher_than_with_pot(data, alpha):
    rng = np.random.default_rng(1)
    g, h = (random_graph(rng, size, data=data) for size in (80, 90))
    given = cdist(*(getattr(x, data) for x in (g, h)), "sqeuclidean") ** (1 + (data == "labels"))
    theirs = ot.gromov.fused_gromov_wasserstein2(given, g.structure, h.structure, alpha=alpha)
    assert fused_gromov_wasserstein(g, h, alpha=alpha).cost <= theirs * (1 + 1e-3)


@pytest.mark.parametrize("kind", ["cloud", "adjacency"])
def test_threads_change_no_bit_of_a_large_pair(kind):
    g, h = (STRUCTURES[kind](np.random.default_rng(size), size) for size in (1010, 1030))
    one, three = (gromov_wasserstein(g, h, n_jobs=n_jobs, tolerance=1e-2) for n_jobs in (1, 3))
    assert one.cost == three.cost
    assert (one.plan != three.plan).nnz == 0


@pytest.mark.parametrize("seed", range(4))
def test_independent_samples_of_a_shape_are_oriented_at_the_least_effort(seed):
    rng = np.random.default_rng(seed)

    def sample(size):
        """A tripod with nearly equal legs, and each point's leg."""
        legs = np.arange(size) % 3
        points = np.diag([1, 0.85, 0.7])[legs] * rng.permutation(size)[:, None] / size
        return Graph.from_points(points + rng.normal(0, 0.02, (size, 3))), legs

    (g, own), (h, others) = sample(450), sample(480)
    plan = gromov_wasserstein(g, h, effort="fast").plan.tocoo()
    assert plan.data[own[plan.row] == others[plan.col]].sum() > 0.8


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_network_that_lost_edges_is_matched(seed, directed):
    rng = np.random.default_rng(seed)
    whole = np.triu(nx.to_numpy_array(nx.powerlaw_cluster_graph(300, 4, 0.3, seed=seed)))
    order = rng.permutation(300)
    damaged = (whole * (rng.random(whole.shape) > 0.15))[np.ix_(order, order)]
    g, h = (Graph(arcs if directed else arcs + arcs.T) for arcs in (whole, damaged))
    assert np.mean([i == order[j] for i, j in match(g, h).pairs]) > 0.95


@pytest.mark.parametrize("loss", ["power", "kl"])
@pytest.mark.parametrize("directed", [False, True])
def test_planted_parts_are_found(directed, loss):
    densities = 0.3 * np.eye(8) + 0.02
    network = nx.stochastic_block_model([30] * 8, densities, directed=directed, seed=0)
    g = Graph(nx.to_numpy_array(network, nodelist=range(240)))
    result = gromov_wasserstein(g, Graph(densities), semirelaxed=True, loss=loss)
    found = result.plan.toarray().argmax(axis=1)
    assert adjusted_mutual_info_score(np.arange(240) // 30, found) > 0.9
    np.testing.assert_allclose(result.plan.sum(axis=1), g.weights, rtol=1e-12)
    if loss == "power":
        assert result.cost == pytest.approx(squared_loss(g, Graph(densities), result.plan))


@pytest.mark.parametrize(("rows", "columns"), [(8, 8), (5, 8)])
@pytest.mark.parametrize("q", [1, 2])
def test_match_finds_the_best_assignment_of_directed_noise(q, rows, columns):
    choices = np.array(list(itertools.permutations(range(columns), rows)))
    reached = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        a, b = rng.random((rows, rows)), rng.random((columns, columns))
        costs = (np.abs(a - b[choices[:, :, None], choices[:, None, :]]) ** q).mean(axis=(1, 2))
        reached.append(match(Graph(a), Graph(b), q=q).cost <= costs.min() * (1 + 1e-9))
    assert sum(reached) >= 9


def test_a_cost_that_meets_the_lower_bound_is_optimal():
    small, large = (Graph(side * (1 - np.eye(16))) for side in (1, 3))
    result = gromov_wasserstein(small, large)
    assert result.optimal
    assert result.cost == pytest.approx(gromov.lower_bound(small, large))
    assert match(small, small).optimal


def test_progress_rises_within_one_large_pair():
    reports = []
    g, h = (Graph(cloud(np.random.default_rng(size), size, 3)) for size in (1800, 1801))
    gromov_wasserstein(g, h, progress=lambda done, total: reports.append(done / total))
    assert reports == sorted(reports)
    assert 0 < reports[-1] <= 1


@pytest.mark.parametrize("solve", [gromov_wasserstein, match])
def test_a_cost_that_a_far_node_drowns_is_not_called_optimal(solve):
    rng = np.random.default_rng(0)
    c, d = cloud(rng, 7), cloud(rng, 7)
    assert solve(Graph(c), Graph(np.nextafter(c, 0))).optimal
    for structure in (c, d):
        structure[0, 1:] = structure[1:, 0] = 1e9
    assert not solve(Graph(c), Graph(d)).optimal


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_weighted_networks_end_no_higher_than_with_pot(seed):
    rng = np.random.default_rng(seed)
    g, h = (Graph(sparse_matrix(rng, 210), weights=rng.exponential(size=210)) for _ in range(2))
    theirs = ot.gromov.gromov_wasserstein2(g.structure, h.structure, g.weights, h.weights)
    assert gromov_wasserstein(g, h).cost <= theirs * 1.02


@pytest.mark.parametrize(
    ("solve", "options", "name"),
    [
        (gromov_wasserstein, {}, "alignment"),
        (gromov_wasserstein, {"init": np.full((20, 24), 1 / 480)}, "init"),
        (gromov_wasserstein, {"semirelaxed": True}, "grown anchor"),
        (gromov_wasserstein, {"regularization": 0.05}, "sparse plan"),
        (gromov_wasserstein, {"landmarks": [(0, 3)]}, "guided: product"),
        (fused_gromov_wasserstein, {"mass": 0.7, "effort": "thorough"}, "anchor"),
        (match, {}, "tabu search"),
        (match, {"landmarks": [(0, 3)]}, "rounded plan"),
    ],
)
def test_a_trace_accounts_for_the_result_and_does_not_change_it(solve, options, name):
    rng = np.random.default_rng(0)
    g, h = (random_graph(rng, size, data="features") for size in (20, 24))
    plain, traced = solve(g, h, **options), solve(g, h, trace=True, **options)
    assert (plain.cost, plain.options, plain.trace) == (traced.cost, traced.options, None)
    assert name in [start.name for start in traced.trace]
    own = [start.cost for start in traced.trace if ":" not in start.name]
    assert min(own) == pytest.approx(traced.cost)
    assert sum(start.seconds for start in traced.trace) > 0
    if solve is not match:
        assert sum(start.steps for start in traced.trace) == traced.iterations
    assert pickle.loads(pickle.dumps(traced)).trace == traced.trace


@pytest.mark.parametrize("sizes", [(12, 12), (17, 40), (9, 300)])
def test_no_exchange_of_two_entries_gains_much_after_the_local_search(sizes):
    improvable = 0
    for seed in range(5):
        rng = np.random.default_rng(seed)
        g, h = (Graph(cloud(rng, size, 10)) for size in sizes)
        gains = {}
        for effort in ("fast", "balanced"):
            result = gromov_wasserstein(g, h, effort=effort)
            plan = result.plan.tocoo()
            rows, columns = np.ix_(plan.row, plan.row), np.ix_(plan.col, plan.col)
            gradient = (-4 * g.structure @ plan @ h.structure)[np.ix_(plan.row, plan.col)]
            rise = gradient - np.diag(gradient)
            mass = np.minimum.outer(plan.data, plan.data)
            change = mass * (rise + rise.T - 8 * mass * g.structure[rows] * h.structure[columns])
            gains[effort] = -change.min() / result.cost
        assert gains["balanced"] < 1e-3
        improvable += gains["fast"] > max(gains["balanced"], 1e-9)
    assert improvable


@pytest.mark.parametrize("noise", [0.02, 0.2])
@pytest.mark.parametrize("folds", [2, 3])
def test_a_symmetric_shape_whose_features_repeat_matches_its_noisy_copy(folds, noise):
    turns = np.exp(2j * np.pi * np.arange(folds) / folds)
    for seed in range(15):
        rng = np.random.default_rng(seed)
        places = np.outer(turns, 1 + rng.normal(size=(15, 2)) @ [1, 1j]).ravel()
        points = np.column_stack([places.real, places.imag])
        features = np.tile(0.6 * rng.normal(size=(15, 4)), (folds, 1))
        g, h = (
            Graph.from_points(rng.normal(points, 0.02), features=rng.normal(features, noise))
            for _ in range(2)
        )
        true_costs = [
            ((g.features - h.features[turned]) ** 2).sum(axis=1).mean() / 2
            + ((g.structure - h.structure[np.ix_(turned, turned)]) ** 2).mean() / 2
            for turned in (np.roll(np.arange(len(g)), 15 * fold) for fold in range(folds))
        ]
        assert fused_gromov_wasserstein(g, h).cost <= 1.05 * max(true_costs)


@pytest.mark.parametrize(("step", "is_aligned"), [(0.01, True), (0.2, False)])
def test_features_that_settle_the_partners_spare_the_alignments(step, is_aligned):
    rng = np.random.default_rng(0)
    g, h = (Graph(cloud(rng, 40, 3), features=step * np.arange(40.0)[:, None]) for _ in range(2))
    names = [start.name for start in fused_gromov_wasserstein(g, h, trace=True).trace]
    assert ("alignment" in names) == is_aligned


def test_the_local_search_finds_the_exchanges_along_edges():
    """Beside so little structure, only the edges' own curvature makes an exchange pay."""
    checked = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        edges = [list(nx.random_regular_graph(3, 12, seed=2 * seed + k).edges) for k in range(2)]
        g, h = (Graph.from_edges(own, edge_features=rng.normal(size=(18, 2))) for own in edges)
        result = gromov_wasserstein(g, h, beta=1000)

        def cost_of(partners, g=g, h=h):
            a, b = (np.zeros((12, 12, 2)) for _ in range(2))
            for table, graph in [(a, g), (b, h)]:
                u, v = np.transpose(graph.edges)
                table[u, v] = table[v, u] = graph.edge_features
            places = np.ix_(partners, partners)
            of_edges = ((a - b[places]) ** 2).sum(axis=2)
            return np.mean((g.structure - h.structure[places]) ** 2 + 1000 * of_edges)

        if result.plan.nnz > 12:
            continue
        partners = result.plan.toarray().argmax(axis=1)
        assert cost_of(partners) == pytest.approx(result.cost)
        for i, k in itertools.combinations(range(12), 2):
            exchanged = partners.copy()
            exchanged[[i, k]] = partners[[k, i]]
            assert cost_of(exchanged) > (1 - 5e-3) * result.cost
        checked += 1
    assert checked >= 5
