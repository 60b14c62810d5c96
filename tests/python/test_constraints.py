"""Landmarks and forbidden pairs, against brute force and linear programs."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

import gromov
from gromov import Graph
from gromov.cli._main import main

EFFORTS = ["fast", "balanced", "thorough"]
INF = np.inf


def cloud(rng, size, weighted=False):
    weights = rng.random(size) + 0.1 if weighted else None
    return Graph.from_points(rng.random((size, 2)), features=rng.random(size), weights=weights)


def cost_of(plan, g, h, matrix, alpha):
    gaps = (g.structure[:, None, :, None] - h.structure[None, :, None, :]) ** 2
    nodes = (matrix[plan > 0] * plan[plan > 0]).sum()
    return (1 - alpha) * nodes + alpha * np.einsum("ijkl,ij,kl", gaps, plan, plan)


def as_plan(pairs, g, h):
    plan = np.zeros((len(g), len(h)))
    plan[tuple(np.transpose(pairs))] = 1 / len(pairs)
    return plan


def linear_program(matrix, g, h):
    n, m = matrix.shape
    sums = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
    bounds = [(0, 0 if cost == INF else None) for cost in matrix.flat]
    costs = np.where(matrix == INF, 0, matrix).ravel()
    return linprog(costs, A_eq=sums, b_eq=[*g.weights, *h.weights], bounds=bounds)


@pytest.mark.parametrize("seed", range(30))
def test_a_plan_avoids_infinite_costs_if_any_plan_can(seed):
    rng = np.random.default_rng(seed)
    g, h = (cloud(rng, rng.integers(3, 9), seed % 2) for _ in "gh")
    matrix = np.where(rng.random((len(g), len(h))) < 0.45, INF, rng.random((len(g), len(h))))
    least = linear_program(matrix, g, h)
    if not least.success:
        with pytest.raises(ValueError, match="no plan meets the constraints"):
            gromov.fused_gromov_wasserstein(g, h, feature_cost=matrix)
        return
    for alpha in (0, 0.5, 1):
        results = [
            gromov.fused_gromov_wasserstein(g, h, feature_cost=matrix, alpha=alpha, effort=effort)
            for effort in EFFORTS
        ]
        assert results[0].cost >= results[1].cost >= results[2].cost
        for result in results:
            plan = result.plan.toarray()
            assert not plan[matrix == INF].any()
            np.testing.assert_allclose([*plan.sum(1), *plan.sum(0)], [*g.weights, *h.weights])
            assert result.cost == pytest.approx(cost_of(plan, g, h, matrix, alpha))
            assert alpha > 0 or result.cost == pytest.approx(least.fun)


def test_a_long_chain_of_dear_pairs_is_taken_to_avoid_one_forbidden():
    matrix = np.full((60, 60), INF)
    matrix[np.arange(1, 60), np.arange(59)] = 0
    np.fill_diagonal(matrix, 1)
    g = Graph.from_points(np.arange(60))
    for solve in (gromov.fused_gromov_wasserstein, gromov.match):
        assert solve(g, g, feature_cost=matrix, alpha=0).cost == pytest.approx(1)


@pytest.mark.parametrize("seed", range(20))
def test_a_match_is_the_best_that_avoids_infinite_costs(seed):
    rng = np.random.default_rng(seed)
    g, h = (cloud(rng, rng.integers(3, 6)) for _ in "gh")
    matrix = np.where(rng.random((len(g), len(h))) < 0.5, INF, rng.random((len(g), len(h))))
    count = min(len(g), len(h))
    least = min(
        cost_of(as_plan([*zip(rows, columns, strict=True)], g, h), g, h, matrix, 0.5)
        for rows in itertools.combinations(range(len(g)), count)
        for columns in itertools.permutations(range(len(h)), count)
    )
    if least == INF:
        with pytest.raises(ValueError, match="no plan meets the constraints"):
            gromov.match(g, h, feature_cost=matrix)
    else:
        result = gromov.match(g, h, alpha=0.5, feature_cost=matrix, effort="thorough")
        assert result.cost == pytest.approx(least)
        assert result.cost == pytest.approx(cost_of(as_plan(result.pairs, g, h), g, h, matrix, 0.5))


@pytest.mark.parametrize("alpha", [0.5, 1])
@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"mass": 0.7},
        {"semirelaxed": True},
        {"regularization": 0.02},
        {"regularization": 0.01, "tolerance": 0.01},
        {"q": 1},
    ],
)
def test_a_landmarks_lighter_node_has_no_other_partner(variant, alpha):
    rng = np.random.default_rng(0)
    g, h = cloud(rng, 11), cloud(rng, 8)
    options = {"alpha": alpha, **variant}
    result = gromov.fused_gromov_wasserstein(g, h, landmarks=[(0, 3), (5, 1)], **options)
    plan = result.plan.toarray()
    assert not np.delete(plan[0], 3).any()
    assert not np.delete(plan[5], 1).any()
    assert plan.sum() == pytest.approx(variant.get("mass", 1))
    costs = gromov.node_costs(g, h, plan, alpha=alpha, q=variant.get("q", 2))
    assert result.cost == pytest.approx(np.nansum(costs.g), rel=1e-5)


def test_constraints_keep_the_cost_free_of_all_order():
    rng = np.random.default_rng(1)
    g, h = cloud(rng, 14), cloud(rng, 14)
    turned = Graph.from_points(g.points[::-1], features=g.features[::-1])
    for solve in (gromov.fused_gromov_wasserstein, gromov.match):
        cost = solve(g, h, landmarks=[(0, 3), (5, 1)]).cost
        assert solve(h, turned, landmarks={1: 8, 3: 13}).cost == cost


def mirrored_sheet(side, seed, noise=0.0):
    """A mesh whose only symmetry is x -> -x, shuffled, with nodes named by their place."""
    rng = np.random.default_rng(seed)
    names = [(x, y) for x in range(-side, side + 1) for y in range(side + abs(x))]
    names = [names[k] for k in rng.permutation(len(names))]
    steps = [(1, 0), (0, 1), (1, 1), (-1, 1)]
    known = set(names)
    edges = [
        ((x, y), (x + a, y + b)) for x, y in names for a, b in steps if (x + a, y + b) in known
    ]
    lengths = [np.hypot(p[0] - r[0], p[1] - r[1]) * (1 + noise * rng.random()) for p, r in edges]
    return Graph.from_edges(edges, lengths=lengths, node_names=names)


@pytest.mark.parametrize(
    ("side", "method", "effort"),
    [*((5, "dense", effort) for effort in EFFORTS), (13, "multiscale", "fast")],
)
@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("sign", [1, -1])
def test_four_landmarks_pick_the_side_of_a_symmetric_mesh(side, method, effort, noise, sign):
    g, h = mirrored_sheet(side, 0), mirrored_sheet(side, 1, noise)
    landmarks = [((x, y), (sign * x, y)) for x, y in [(2, 0), (-3, 4), (4, 7), (-1, 2)]]
    options = {"landmarks": landmarks, "method": method, "effort": effort}
    result = gromov.gromov_wasserstein(g, h, **options)
    rows, columns = result.plan.nonzero()
    of_plan = [(g.node_names[i], h.node_names[j]) for i, j in zip(rows, columns, strict=True)]
    for pairs in (of_plan, gromov.match(g, h, **options).pairs):
        assert set(pairs) >= set(landmarks)
        assert np.mean([(sign * x, y) == partner for (x, y), partner in pairs]) > 0.9
    assert result.cost == pytest.approx(gromov.node_costs(g, h, result.plan).g.sum())


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("sizes", [(150, 200), (200, 150)])
def test_the_multiscale_method_keeps_even_wrong_landmarks(sizes, weighted):
    rng = np.random.default_rng(2)
    g, h = (cloud(rng, size, weighted) for size in sizes)
    landmarks = [(k, 2 * k + 1) for k in range(40)]
    options = {"landmarks": landmarks, "method": "multiscale", "effort": "fast"}
    result = gromov.fused_gromov_wasserstein(g, h, **options)
    plan = result.plan.toarray()
    np.testing.assert_allclose([*plan.sum(1), *plan.sum(0)], [*g.weights, *h.weights])
    for i, j in landmarks:
        assert np.count_nonzero(plan[i] if g.weights[i] < h.weights[j] else plan[:, j]) == 1
        assert plan[i, j] > 0
    assert result.cost == pytest.approx(gromov.node_costs(g, h, plan).g.sum())
    pairs = gromov.match(g, h, **options).pairs
    assert set(pairs) >= set(landmarks)
    assert len({j for _, j in pairs}) == len(pairs) == 150


ABC = Graph.from_points([0, 1, 3], node_names="abc")


@pytest.mark.parametrize("solve", [gromov.fused_gromov_wasserstein, gromov.match])
@pytest.mark.parametrize(
    ("landmarks", "matrix", "message"),
    [
        ([("a", "b"), ("c", "b")], None, "node 'b' of h two partners, 'a' and 'c'"),
        ([("a", "z")], None, r"landmarks\[0\] names 'z', which is no node of h"),
        (["ab"], None, "not a pair of node names"),
        ({"a": "b"}, [[0, INF, 0], [0] * 3, [0] * 3], r"landmarks\[0\] .* feature_cost\[0, 1\]"),
        (None, [[0] * 3, [INF] * 3, [0] * 3], "the node of g at position 1 no node of h"),
        (
            None,
            [[0, INF, INF], [0] * 3, [0, INF, INF]],
            "nodes of g at positions 0, 2 only the node of h at position 0",
        ),
        ({"b": "a"}, [[0, INF, INF], [0] * 3, [0] * 3], r"landmarks\[0\] leave .* g at position 0"),
        (None, [[-INF, 0, 0], [0] * 3, [INF, 0, 0]], r"feature_cost\[0, 0\]"),
    ],
)
def test_contradictions_are_named(solve, landmarks, matrix, message):
    with pytest.raises(ValueError, match=message):
        solve(ABC, ABC, landmarks=landmarks, feature_cost=matrix)


def test_the_match_command_reads_landmarks(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in {"g": "a,b\nb,c\n", "h": "x,y\ny,z\n"}.items():
        (tmp_path / f"{name}.csv").write_text(f"source,target\n{text}")
    for end, other in ("xz", "zx"):
        (tmp_path / "known.csv").write_text(f"a,{end}\n")
        assert main(["match", "g.csv", "h.csv", "--landmarks", "known.csv"]) == 0
        assert capsys.readouterr().out.split()[1:] == [f"a,{end}", "b,y", f"c,{other}"]


def test_a_partial_plan_needs_room_only_for_its_mass():
    matrix = [[0, INF, INF], [INF] * 3, [INF, INF, 0]]
    result = gromov.fused_gromov_wasserstein(ABC, ABC, feature_cost=matrix, mass=0.6)
    assert (result.cost, result.plan.sum()) == pytest.approx((0, 0.6))
    with pytest.raises(ValueError, match=r"room for a mass of 0\.66"):
        gromov.fused_gromov_wasserstein(ABC, ABC, feature_cost=matrix, mass=0.7)
