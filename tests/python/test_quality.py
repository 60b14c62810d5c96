"""The costs reached, against POT and against brute force."""

import numpy as np
import ot
import pytest
from reference import best_permutation_cost, node_distances, random_graph

from gromov import Graph, fused_gromov_wasserstein, gromov_wasserstein, read


def clouds(size, count):
    rng = np.random.default_rng(size)
    return [[random_graph(rng, size, data=None) for _ in "gh"] for _ in range(count)]


@pytest.mark.parametrize(("name", "most"), [("MUTAG", 0.94), ("PTC_MR", 0.95)])
def test_molecules_cost_less_than_with_pot(data_dir, name, most):
    graphs = read(data_dir / "tu" / f"{name}.zip", edge_labels=[])
    rng = np.random.default_rng(0)
    costs = []
    for _ in range(1500):
        g, h = (graphs[int(k)] for k in rng.choice(len(graphs), 2, replace=False))
        theirs = ot.gromov.fused_gromov_wasserstein2(node_distances(g, h), g.structure, h.structure)
        ours = (fused_gromov_wasserstein(g, h, effort=e).cost for e in ("fast", "balanced"))
        costs.append([theirs, *ours])
    pot, fast, balanced = np.transpose([row for row in costs if row[0] > 1e-9])
    assert fast.mean() <= 1.02 * pot.mean()
    assert np.mean(balanced / pot) <= most
    assert np.mean(balanced > pot * (1 + 1e-9)) <= 0.03


def test_30_points_cost_less_than_with_pot():
    ratios = [
        gromov_wasserstein(g, h).cost / ot.gromov.gromov_wasserstein2(g.structure, h.structure)
        for g, h in clouds(30, 200)
    ]
    assert np.mean(ratios) <= 0.80


def test_7_points_reach_the_best_permutation():
    pairs = clouds(7, 300)
    best = np.array([best_permutation_cost(g, h) for g, h in pairs])
    for effort, share in [("balanced", 0.90), ("thorough", 0.99)]:
        costs = np.array([gromov_wasserstein(g, h, effort=effort).cost for g, h in pairs])
        assert np.mean(costs <= best * (1 + 1e-9)) >= share


def test_a_seed_fixes_the_result_and_another_can_change_it():
    g, *others = (Graph(noise + noise.T) for noise in np.random.default_rng(0).random((5, 40, 40)))

    def costs(seed):
        return [gromov_wasserstein(g, h, effort="thorough", seed=seed).cost for h in others]

    assert costs(1) == costs(1) != costs(2)
