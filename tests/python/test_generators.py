import networkx as nx
import numpy as np
import pytest

from gromov.datasets import community_graphs, noisy_cycles


def test_a_cycle_without_noise_is_a_cycle_with_a_sine():
    (graph,) = noisy_cycles(1, sizes=[12], chord_probability=0, noise=0)
    assert nx.is_isomorphic(graph.to_networkx(), nx.cycle_graph(12))
    np.testing.assert_allclose(graph.features[:, 0], np.sin(np.arange(12) * np.pi / 6), atol=1e-12)


def test_chords_skip_one_node():
    (graph,) = noisy_cycles(1, sizes=[12], chord_probability=1)
    assert nx.is_isomorphic(graph.to_networkx(), nx.circulant_graph(12, [1, 2]))


def test_communities_without_links_are_cliques():
    graphs, kinds = community_graphs(8, link_probability=0)
    assert list(kinds) == [1, 2, 3, 4] * 2
    for graph, kind in zip(graphs, kinds, strict=True):
        assert len(graph) in (20, 30, 40)
        assert len(list(nx.find_cliques(graph.to_networkx()))) == kind


def test_links_join_neighbouring_communities_only():
    (graph,), _ = community_graphs(1, communities=[4], link_probability=1)
    assert graph.structure.max() == 3


@pytest.mark.parametrize("generate", [noisy_cycles, lambda **seed: community_graphs(**seed)[0]])
def test_the_seed_decides_the_graphs(generate):
    first, again, other = (generate(seed=seed)[1] for seed in (5, 5, 6))
    assert np.array_equal(first.structure, again.structure)
    assert np.array_equal(first.features, again.features)
    assert not np.array_equal(first.features, other.features)


@pytest.mark.parametrize(
    ("generate", "options"),
    [
        (noisy_cycles, {"count": 0}),
        (noisy_cycles, {"sizes": [2]}),
        (noisy_cycles, {"sizes": 20}),
        (noisy_cycles, {"chord_probability": 2}),
        (community_graphs, {"noise": float("nan")}),
        (community_graphs, {"communities": []}),
        (community_graphs, {"sizes": [3]}),
    ],
)
def test_a_bad_option_is_named(generate, options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        generate(**options)
