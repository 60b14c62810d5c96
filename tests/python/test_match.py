import itertools

import networkx as nx
import numpy as np
import pytest
from reference import KINDS, fgw_cost, node_distances, random_graph, renumbered

from gromov import Graph, match


def cost_of(g, h, pairs, q=2):
    plan = np.zeros((len(g), len(h)))
    plan[tuple(np.transpose(pairs))] = 1 / len(pairs)
    return fgw_cost(g, h, plan, alpha=0.5, q=q, feature_cost=node_distances(g, h) ** q)


@pytest.mark.parametrize("q", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_reaches_the_best_matching_by_brute_force(kind, q):
    rng = np.random.default_rng(0)
    for sizes in [(4, 6), (5, 5), (1, 3), (3, 4)]:
        g, h = (random_graph(rng, size, kind, weighted=q == 1) for size in sizes)
        choices = itertools.permutations(range(len(h)), len(g))
        best = min(cost_of(g, h, list(enumerate(choice)), q) for choice in choices)
        results = [
            match(g, h, alpha=None, q=q, effort=effort)
            for effort in ("fast", "balanced", "thorough")
        ]
        for result in results:
            assert result.cost == pytest.approx(cost_of(g, h, result.pairs, q))
        assert results[0].cost >= results[1].cost >= results[2].cost == pytest.approx(best)


def test_every_node_is_in_one_pair_or_unmatched_in_either_order():
    rng = np.random.default_rng(1)
    g, h = random_graph(rng, 30, "edges"), random_graph(rng, 21, "edges")
    result, swapped = match(g, h), match(h, g)
    rows, columns = zip(*result.pairs, strict=True)
    assert sorted([*rows, *result.unmatched[0]]) == list(range(30))
    assert (sorted(columns), result.unmatched[1]) == (list(range(21)), [])
    assert sorted(pair[::-1] for pair in swapped.pairs) == result.pairs
    assert match(renumbered(g, rng), renumbered(h, rng)).cost == swapped.cost == result.cost


def test_a_fragment_is_found_in_its_molecule_by_name():
    atoms = ["C1", "C2", "C3", "O4", "O5", "N6"]
    bonds = [("C1", "C2"), ("C2", "C3"), ("C3", "O4"), ("C3", "O5"), ("C2", "N6")]
    alanine = Graph.from_edges(bonds, node_names=atoms, labels=[atom[0] for atom in atoms])
    fragment = Graph.from_edges([("n", "c"), ("c", "m")], labels=list("NCC"))
    result = match(fragment, alanine)
    assert result.pairs[:2] == [("n", "N6"), ("c", "C2")]
    assert result.cost == 0
    assert len(result.unmatched[1]) == 3


def test_a_shuffled_copy_gives_an_isomorphism():
    g = Graph.from_networkx(nx.petersen_graph())
    h = renumbered(g, np.random.default_rng(2))
    order = [column for _, column in match(g, h, effort="fast").pairs]
    np.testing.assert_array_equal(h.structure[np.ix_(order, order)], g.structure)


def test_a_given_feature_cost_and_nodes_without_weight():
    g, h = Graph(np.zeros((3, 3)), weights=[1, 0, 1]), Graph(np.zeros((2, 2)))
    result = match(g, h, feature_cost=[[5, 1], [0, 0], [1, 5]])
    assert (result.pairs, result.unmatched) == ([(0, 1), (2, 0)], ([1], []))
