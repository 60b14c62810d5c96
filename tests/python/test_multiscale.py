"""method="multiscale", on graphs just large enough not to go to the dense solver whole."""

import numpy as np
import pytest
import scipy.sparse
from interrupts import assert_ends_on_a_signal
from reference import node_distances, renumbered
from scipy.spatial import Delaunay
from scipy.special import kl_div
from scipy.stats import special_ortho_group

from gromov import Graph, fused_gromov_wasserstein, gromov_wasserstein, match, transport


def solve(g, h, **options):
    return fused_gromov_wasserstein(g, h, method="multiscale", **{"effort": "fast", **options})


def skewed_points(size, seed=0):
    return np.random.default_rng(seed).gamma(2, size=(size, 3)) * [1, 2, 3]


def cloud(size, seed=0, **data):
    return Graph.from_points(skewed_points(size, seed), **data)


def triangulation(size, seed=0):
    """The edges between random points of a scalene triangle, and their lengths."""
    points = np.random.default_rng(seed).dirichlet([1, 1, 1], size) @ [[0, 0], [3, 0], [0.5, 1.5]]
    starts, neighbours = Delaunay(points).vertex_neighbor_vertices
    edges = np.column_stack([np.repeat(np.arange(size), np.diff(starts)), neighbours])
    edges = edges[edges[:, 0] < edges[:, 1]]
    return edges, np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)


def mesh(size, seed=0, **options):
    edges, lengths = triangulation(size, seed)
    return Graph.from_edges(edges, lengths=lengths, **options)


def islands(sizes, seed=0, **options):
    parts = [mesh(size, seed + k).adjacency for k, size in enumerate(sizes)]
    return Graph.from_adjacency(scipy.sparse.block_diag([*parts, np.zeros((3, 3))]), **options)


def cost_of(plan, g, h, *, alpha=1, q=2, feature_power=None):
    """The definition, summed over all pairs of the plan's entries."""
    plan = plan.tocoo()
    loss = g.structure[np.ix_(plan.row, plan.row)] - h.structure[np.ix_(plan.col, plan.col)]
    cost = alpha * plan.data @ np.abs(loss) ** q @ plan.data
    if alpha < 1:
        features = node_distances(g, h)[plan.row, plan.col] ** (feature_power or q)
        cost += (1 - alpha) * plan.data @ features
    return cost


def assert_marginals(plan, g, h):
    """Node by node, so that light nodes count too."""
    assert plan.data.min() > 0
    np.testing.assert_allclose(plan.sum(axis=1), g.weights, rtol=1e-9, atol=1e-16)
    np.testing.assert_allclose(plan.sum(axis=0), h.weights, rtol=1e-9, atol=1e-16)


def uneven(size, seed=0):
    """Weights over many orders of magnitude, a tenth of them 0."""
    rng = np.random.default_rng(seed)
    return rng.lognormal(sigma=3, size=size) * (rng.random(size) > 0.1)


def labels(size, seed):
    return np.random.default_rng(seed).choice(["a", "b", "c"], size=(size, 2))


PAIRS = {
    "unequal sizes": lambda: (cloud(500), cloud(310, 1), {}),
    "one node": lambda: (cloud(1), cloud(700, 1), {}),
    "few nodes": lambda: (cloud(900), cloud(7, 1), {}),
    "weights": lambda: (cloud(400, weights=uneven(400)), cloud(450, 1, weights=uneven(450, 1)), {}),
    "cloud and mesh": lambda: (cloud(300), mesh(300), {"q": 1}),
    "other metrics": lambda: (
        cloud(300, structure="cityblock"),
        cloud(300, 1, structure="chebyshev"),
        {},
    ),
    "squared distances": lambda: (cloud(300, structure="sqeuclidean"), cloud(40, 1), {"q": 1.5}),
    "coincident points": lambda: (Graph.from_points(np.zeros((400, 2))), cloud(300), {}),
    "directed": lambda: (mesh(300, directed=True), mesh(320, 1), {}),
    "disconnected": lambda: (islands([200, 90]), islands([150, 100, 50], 5), {}),
    "matrices": lambda: (
        Graph(mesh(300).structure),
        Graph(mesh(280, 1, directed=True).structure),
        {},
    ),
    "similarities": lambda: (Graph(np.exp(-cloud(300).structure)), Graph(-np.eye(200)), {}),
    "many labels": lambda: (
        cloud(300, labels=np.arange(300) % 100),
        cloud(300, 1, labels=np.arange(300) % 100),
        {"alpha": 0.01},
    ),
    "no edges": lambda: (Graph.from_edges([], size=300), mesh(280), {}),
    "features": lambda: (
        mesh(300, features=skewed_points(300)),
        mesh(330, 1, features=skewed_points(330, 1)),
        {"alpha": 0.9, "feature_power": 1},
    ),
    "labels": lambda: (
        cloud(300, labels=labels(300, 0)),
        cloud(300, 1, labels=labels(300, 1)),
        {"alpha": 0.1},
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_plan_is_feasible_and_sparse_and_has_the_cost_reported(name):
    g, h, options = PAIRS[name]()
    result = solve(g, h, **options)
    assert_marginals(result.plan, g, h)
    assert result.plan.nnz <= 2 * (len(g) + len(h))
    assert result.standard_error is None
    assert result.cost == pytest.approx(cost_of(result.plan, g, h, **options), rel=1e-9)
    assert result.distance == pytest.approx(result.cost ** (1 / options.get("q", 2)))


@pytest.mark.parametrize(
    "name",
    ["unequal sizes", "weights", "disconnected", "directed", "features", "labels", "many labels"],
)
def test_the_cost_is_near_that_of_the_dense_method(name):
    g, h, options = PAIRS[name]()
    dense = fused_gromov_wasserstein(g, h, effort="fast", **options)
    median = np.median([solve(g, h, seed=seed, **options).cost for seed in range(5)])
    # With 100 labels, the seeds range from 2% to 17% above.
    assert median < (1.1 if name == "many labels" else 1.05) * dense.cost


@pytest.mark.parametrize("name", ["unequal sizes", "weights", "features", "one node"])
@pytest.mark.parametrize("mass", [1e-6, 0.6])
def test_a_partial_plan_has_its_mass_and_stays_below_the_weights(name, mass):
    g, h, options = PAIRS[name]()
    result = solve(g, h, mass=mass, **options)
    assert result.plan.sum() == pytest.approx(mass, rel=1e-9)
    assert np.all(result.plan.sum(axis=1) <= g.weights * (1 + 1e-9) + 1e-16)
    assert np.all(result.plan.sum(axis=0) <= h.weights * (1 + 1e-9) + 1e-16)
    assert result.cost == pytest.approx(cost_of(result.plan, g, h, **options), rel=1e-9, abs=1e-30)


def test_a_partial_plan_without_the_structure_is_near_that_of_exact_transport():
    g, h = (cloud(size, size, features=skewed_points(size, size + 1)) for size in (300, 400))
    costs = np.pad(node_distances(g, h) ** 2, (0, 1))
    costs[-1, -1] = np.inf
    exact = transport(costs, np.append(g.weights, 0.5), np.append(h.weights, 0.5)).cost
    assert exact * (1 - 1e-12) <= solve(g, h, alpha=0, mass=0.5).cost < 1.03 * exact


def test_partial_and_unbalanced_plans_find_where_two_samples_overlap():
    rng = np.random.default_rng(0)
    x, y = rng.random((700, 2)), rng.random((600, 2)) + np.array([1 / 3, 0])
    waves = rng.normal(0, 4, (2, 10))
    g, h = (Graph.from_points(spots, features=np.sin(spots @ waves) / 3) for spots in (x, y))

    def error(result):
        plan = result.plan.tocoo()
        return np.average(np.linalg.norm(x[plan.row] - y[plan.col], axis=1), weights=plan.data)

    assert error(solve(g, h, mass=0.6)) < 0.06 < 0.2 < error(solve(g, h))
    unbalanced = solve(g, h, marginal_penalty=0.02)
    assert error(unbalanced) < 0.06
    assert 0.3 < unbalanced.plan.sum() < 0.9
    penalties = sum(
        kl_div(np.outer(sums, sums), np.outer(graph.weights, graph.weights)).sum()
        for sums, graph in ((unbalanced.plan.sum(axis=1), g), (unbalanced.plan.sum(axis=0), h))
    )
    expected = cost_of(unbalanced.plan, g, h, alpha=0.5) + 0.02 * penalties
    assert unbalanced.cost == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("penalty", [1, (0.5, 3), (1, np.inf)])
@pytest.mark.parametrize("gap", [1, 2.6, 2.9, 10])
def test_penalties_are_in_the_cost_as_with_the_dense_method(gap, penalty):
    x = skewed_points(150)
    g, h = (Graph.from_points(x, features=np.full(150, value)) for value in (0, gap))
    dense = fused_gromov_wasserstein(g, h, marginal_penalty=penalty, tolerance=1e-4)
    found = solve(g, h, marginal_penalty=penalty)
    assert found.cost == pytest.approx(dense.cost, rel=0.01)
    assert found.plan.sum() == pytest.approx(dense.plan.sum(), rel=0.02)
    assert (found.plan.nnz == 0) == (dense.plan.nnz == 0)


def test_an_exact_copy_costs_nothing_though_it_is_rotated():
    x = skewed_points(2000)
    y = x @ special_ortho_group.rvs(3, random_state=0)
    assert solve(Graph.from_points(x), Graph.from_points(y)).cost < 1e-20


def test_a_renumbered_matrix_changes_nothing():
    rng = np.random.default_rng(0)
    g, h = Graph(lattice(20, 15, wrapped=False).structure), Graph(mesh(250).structure)
    assert solve(g, renumbered(g, rng), mass=0.5).cost == 0
    assert solve(renumbered(h, rng), renumbered(g, rng)).cost == solve(g, h).cost


@pytest.mark.parametrize("sizes", [(400, 400), (300, 450), (450, 300)])
def test_a_match_gives_each_node_of_the_smaller_graph_its_own(sizes):
    g, h = cloud(sizes[0], weights=uneven(sizes[0])), cloud(sizes[1], 1)
    result = match(g, h, method="multiscale", effort="fast")
    rows, columns = np.array(result.pairs).T
    assert len(set(columns)) == len(rows) == min(np.count_nonzero(g.weights), len(h))
    assert np.all(g.weights[rows] > 0)
    plan = scipy.sparse.coo_array((np.full(len(rows), 1 / len(rows)), (rows, columns)))
    assert result.cost == pytest.approx(cost_of(plan, g, h), rel=1e-9)
    assert result.cost < 1.1 * match(g, h, effort="fast").cost


def test_a_rotated_shuffled_noisy_cloud_is_matched():
    rng = np.random.default_rng(0)
    x, order = skewed_points(3000), rng.permutation(3000)
    y = x[order] @ special_ortho_group.rvs(3, random_state=rng) + 0.05 * rng.normal(size=x.shape)
    result = gromov_wasserstein(Graph.from_points(x), Graph.from_points(y), method="multiscale")
    errors = np.linalg.norm(x[order[result.plan.argmax(axis=1)]] - x, axis=1)
    # The seeds range from 0.967 to 0.987. Exact transport, told the rotation, gets 0.99.
    assert np.mean(errors == 0) > 0.96
    assert result.converged


@pytest.mark.parametrize("directed", [False, True])
def test_a_renumbered_mesh_with_noisy_lengths_is_matched(directed):
    rng = np.random.default_rng(0)
    edges, lengths = triangulation(1000)
    if directed:
        edges, lengths = np.vstack([edges, edges[:, ::-1]]), np.hstack([lengths, 2 * lengths])
    partner, noise = rng.permutation(1000), rng.uniform(0.98, 1.02, len(lengths))
    g = Graph.from_edges(edges, lengths=lengths, directed=directed)
    h = Graph.from_edges(partner[edges], lengths=lengths * noise, directed=directed)
    assert np.mean(solve(g, h, effort="balanced").plan.argmax(axis=1) == partner) > 0.9


def test_a_huge_distance_between_components_does_not_blur_them():
    g = islands([700, 400], unreachable=1e5)
    h = Graph.from_adjacency(g.adjacency * 1.001, unreachable=1e5)
    assert np.mean(solve(g, h, effort="balanced").plan.argmax(axis=1) == np.arange(len(g))) > 0.9


@pytest.mark.parametrize("data", ["features", "labels"])
def test_node_data_decides_what_a_symmetry_leaves_open(data):
    """Shape alone would turn the second ring by any angle."""
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, size=(2, 1000))
    rings = np.stack([np.cos(angles), np.sin(angles)], axis=2)
    values = rings if data == "features" else (angles * 3 / np.pi).astype(int)
    g, h = (Graph.from_points(rings[k], **{data: values[k]}) for k in (0, 1))
    gaps = np.linalg.norm(rings[0] - rings[1][solve(g, h).plan.argmax(axis=1)], axis=1)
    assert np.median(gaps) < 0.15


def test_without_the_structure_the_cost_is_near_that_of_exact_transport():
    g, h = (cloud(800, k, features=skewed_points(800, k + 2) ** (1 + k / 4)) for k in (0, 1))
    exact = transport(node_distances(g, h) ** 2).cost
    assert exact * (1 - 1e-12) <= solve(g, h, alpha=0, effort="balanced").cost < 1.02 * exact


def lattice(rows, columns, wrapped):
    index = np.arange(rows * columns).reshape(rows, columns)
    end = None if wrapped else -1
    right = np.stack([index, np.roll(index, -1, 1)], axis=2)[:, :end]
    down = np.stack([index, np.roll(index, -1, 0)], axis=2)[:end]
    return Graph.from_edges(np.vstack([right.reshape(-1, 2), down.reshape(-1, 2)]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: mesh(3000),
        lambda: lattice(90, 80, wrapped=False),
        lambda: lattice(40, 30, wrapped=True),
        lambda: Graph.from_edges([(k, (k - 1) // 2) for k in range(1, 2000)]),
    ],
    ids=["mesh", "grid", "torus", "tree"],
)
def test_a_renumbered_copy_gets_an_isomorphism(make):
    g = make()
    h = renumbered(g, np.random.default_rng(0))
    result = solve(g, h)
    partners = result.plan.argmax(axis=1)
    assert result.cost == 0
    assert (h.adjacency[partners][:, partners] != g.adjacency).nnz == 0


def test_only_the_seed_changes_the_result():
    rng = np.random.default_rng(0)
    g, h = mesh(400), cloud(350)
    result = solve(g, h)
    assert (solve(g, h).plan != result.plan).nnz == 0
    assert (result.plan != solve(h, g).plan.T).nnz == 0
    shuffled = renumbered(g, rng), Graph.from_points(rng.permutation(h.points))
    assert solve(*shuffled).cost == result.cost
    assert solve(g, h, seed=1).cost != result.cost


def test_progress_rises_towards_its_total():
    calls = []
    solve(cloud(12000), cloud(9000, 1), progress=lambda done, total: calls.append((done, total)))
    done, totals = zip(*calls, strict=True)
    assert list(done) == sorted(done)
    assert 0 < done[-1] <= totals[-1]


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_cost_scales_with_the_graphs(scale):
    x, y = skewed_points(400), skewed_points(400, 1)
    plain, scaled = (solve(Graph.from_points(s * x), Graph.from_points(s * y)) for s in (1, scale))
    assert scaled.cost / scale**2 == pytest.approx(plain.cost, rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_an_estimated_cost_is_within_its_error(seed):
    """Even though five outliers carry most of it."""
    x, y = skewed_points(3100, seed), skewed_points(3001, seed + 10)
    y[:5] += 60
    g, h = Graph.from_points(x), Graph.from_points(y)
    result = solve(g, h, seed=seed)
    assert 0 < result.standard_error < 0.05 * result.cost
    assert abs(result.cost - cost_of(result.plan, g, h)) < 4 * result.standard_error


def test_small_graphs_get_the_dense_result():
    g, h = cloud(30), cloud(40, 1)
    dense, result = gromov_wasserstein(g, h), gromov_wasserstein(g, h, method="multiscale")
    assert result.cost == dense.cost
    assert result.standard_error is dense.standard_error is None


def test_the_iteration_limit_leaves_a_feasible_plan():
    g, h = cloud(400), cloud(300, 1)
    result = solve(g, h, max_iterations=1)
    assert not result.converged
    assert_marginals(result.plan, g, h)


@pytest.mark.parametrize(
    ("h", "options", "message"),
    [
        (mesh(5, structure="adjacency"), {}, "takes no adjacency against another structure"),
        (cloud(3), {"init": np.ones((300, 3)) / 900}, "takes no init"),
        (cloud(3), {"feature_cost": np.ones((300, 3))}, "takes no feature_cost"),
        (cloud(3), {"loss": "kl"}, "multiscale method takes no loss 'kl'"),
        (cloud(3), {"alpha": 0.5}, "the graphs have neither"),
        (Graph.from_points(skewed_points(300) * 1e200), {}, "overflow"),
    ],
)
def test_what_it_cannot_do_is_refused(h, options, message):
    with pytest.raises(ValueError, match=message):
        solve(cloud(300), h, **options)


def test_an_unknown_method_is_refused():
    with pytest.raises(ValueError, match="method must be one of 'auto', 'dense', 'multiscale'"):
        gromov_wasserstein(cloud(3), cloud(3), method="multi")


@pytest.mark.parametrize(
    ("make", "size", "looks"), [(cloud, 300_000, 3), (cloud, 30_000, 30), (mesh, 20_000, 5)]
)
def test_a_signal_ends_it(make, size, looks):
    g, h = make(size), make(size, 1)
    assert_ends_on_a_signal(lambda: solve(g, h, effort="thorough"), looks)
