import itertools
import json
import pickle
import zipfile

import networkx as nx
import numpy as np
import pytest
from interrupts import assert_ends_on_a_signal

from gromov import Graph, edit_distance, read, write

EFFORTS = ("fast", "balanced", "thorough")


def random_network(rng, size, *, directed=False, density=0.4, loops=False):
    network = nx.DiGraph() if directed else nx.Graph()
    network.add_nodes_from((f"n{k}", {"kind": rng.choice(list("CNO"))}) for k in range(size))
    for a, b in itertools.product(network, repeat=2):
        if (a < b or (directed and a > b) or (loops and a == b)) and rng.random() < density:
            network.add_edge(a, b, bond=rng.choice(["single", "double"]))
    return network


def shuffled(network, rng):
    copy = type(network)()
    copy.add_nodes_from((str(n), network.nodes[n]) for n in rng.permutation(list(network)))
    copy.add_edges_from(network.edges(data=True))
    return copy


def as_graph(network):
    return Graph.from_networkx(network, labels="kind", edge_labels="bond")


def edits_of(pairs, a, b):
    """Counts by the definition. Nodes without a partner are deleted or inserted."""
    partner = dict(pairs)
    nodes = len(a) + len(b) - 2 * len(partner)
    nodes += sum(a.nodes[u] != b.nodes[v] for u, v in partner.items())
    kept = [(u, v) for u, v in a.edges if b.has_edge(partner.get(u), partner.get(v))]
    relabelled = sum(a.edges[u, v] != b.edges[partner[u], partner[v]] for u, v in kept)
    return nodes + len(a.edges) + len(b.edges) - 2 * len(kept) + relabelled


def least_edits(a, b):
    """Over all mappings, also those that delete one node and insert another."""
    return min(
        edits_of(zip(kept, partners, strict=True), a, b)
        for count in range(min(len(a), len(b)) + 1)
        for kept in itertools.combinations(a, count)
        for partners in itertools.permutations(b, count)
    )


@pytest.mark.parametrize("directed", [False, True])
def test_small_pairs_have_the_least_edits_of_all_mappings(directed):
    rng = np.random.default_rng(0)
    for _ in range(40):
        a, b = (
            random_network(rng, size, directed=directed, density=rng.random(), loops=True)
            for size in rng.integers(1, 6, 2)
        )
        result = edit_distance(as_graph(a), as_graph(b))
        assert result.distance == least_edits(a, b) == edits_of(result.pairs, a, b)
        assert result.optimal
        for side, network in enumerate((a, b)):
            paired = [pair[side] for pair in result.pairs]
            assert sorted(paired + result.unmatched[side]) == sorted(network)


def test_it_agrees_with_networkx():
    rng = np.random.default_rng(1)
    for _ in range(6):
        a, b = (random_network(rng, size) for size in rng.integers(5, 8, 2))
        expected = nx.graph_edit_distance(a, b, node_match=dict.__eq__, edge_match=dict.__eq__)
        assert edit_distance(as_graph(a), as_graph(b)).distance == expected


def test_an_undirected_edge_is_two_arcs_beside_a_directed_graph():
    arc = Graph.from_edges([(0, 1)], directed=True)
    assert edit_distance(arc, Graph.from_edges([(0, 1)])).distance == 1


def test_lengths_weights_and_an_edge_listed_from_both_ends_play_no_part():
    g = Graph.from_edges([(0, 1), (1, 0), (1, 2)], lengths=[0.5, 2, 7], weights=[0, 1, 2])
    assert edit_distance(g, Graph.from_edges([(0, 1), (1, 2)])).distance == 0


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_multigraphs_have_the_least_edits_of_all_mappings(kind):
    rng = np.random.default_rng(5)

    def multigraph(size):
        network = kind()
        network.add_nodes_from((k, {"kind": rng.choice(["C", "N"])}) for k in range(size))
        for a, b in rng.integers(size, size=(rng.integers(1, 10), 2)).tolist():
            network.add_edge(a, b, bond=(a + b) % 2)
        return network

    def edits(small, large, partners):
        nodes = len(large) - sum(small.nodes[u] == large.nodes[v] for u, v in enumerate(partners))
        saved = sum(
            min(small.number_of_edges(u, v), large.number_of_edges(partners[u], partners[v]))
            * (1 + ((u + v) % 2 == (partners[u] + partners[v]) % 2))
            for u, v in set(small.edges())
        )
        return nodes + len(small.edges) + len(large.edges) - saved

    for _ in range(40):
        a, b = map(multigraph, np.sort(rng.integers(1, 6, 2)))
        least = min(edits(a, b, each) for each in itertools.permutations(b, len(a)))
        result = edit_distance(as_graph(a), as_graph(b))
        assert (result.distance, result.optimal) == (least, True)


EDGE = Graph.from_edges([(0, 1)])


def test_parallel_edges_count_by_every_route(tmp_path):
    network = nx.MultiGraph([(0, 1), (1, 0)])
    assert nx.graph_edit_distance(network, nx.MultiGraph([(0, 1)])) == 1
    for name, save in [
        ("g.graphml", nx.write_graphml),
        ("g.gml", nx.write_gml),
        ("g.gexf", nx.write_gexf),
        ("g.net", nx.write_pajek),
    ]:
        save(network, tmp_path / name)
    links = [{"source": 0, "target": 1}, {"source": 1, "target": 0}]
    (tmp_path / "g.json").write_text(json.dumps({"multigraph": 1, "nodes": [0, 1], "links": links}))
    made = Graph.from_networkx(network)
    write(made, tmp_path / "ours.graphml")
    write(made, tmp_path / "ours.zip")
    graphs = [made, pickle.loads(pickle.dumps(made)), *read(tmp_path)]
    assert [edit_distance(g, EDGE).distance for g in graphs] == [1] * 9
    assert edit_distance(EDGE, made, parallel_edges=False).distance == 0


def test_a_repeat_in_a_list_of_edges_may_be_a_parallel_edge_or_not():
    g = Graph.from_edges([("a", "b"), ("b", "a"), ("a", "b"), ("b", "a")])
    with pytest.raises(ValueError, match=r"h lists the edge \('a', 'b'\) 2 times; give parallel_"):
        edit_distance(EDGE, g)
    assert [edit_distance(g, EDGE, parallel_edges=p).distance for p in (True, False)] == [1, 0]


def test_parallel_edges_that_cannot_be_counted_are_refused():
    mixed = Graph.from_edges([(0, 1)] * 2, lengths=[1, 2], edge_labels=["road", "rail"])
    with pytest.raises(ValueError, match="parallel edges with different labels"):
        edit_distance(mixed, mixed, parallel_edges=True)
    with pytest.raises(ValueError, match="more than 8000 edges"):
        edit_distance(Graph.from_edges([(0, 1)] * 8001), EDGE, parallel_edges=True)
    most = Graph.from_edges([(0, 1), (1, 0)] * 8000, directed=True)
    fewer = Graph.from_edges([(0, 1), (1, 0)] * 7999, size=3, directed=True)
    assert edit_distance(most, fewer, parallel_edges=True).distance == 3


def test_a_dataset_that_lists_every_arc_twice_has_no_parallel_edges(data_dir):
    g = read(data_dir / "tu" / "IMDB-MULTI.zip")[0]
    assert edit_distance(g, Graph.from_adjacency(g.adjacency)).distance == 0


@pytest.mark.parametrize("directed", [False, True])
def test_larger_pairs_get_real_mappings_that_improve_with_effort(directed):
    rng = np.random.default_rng(2)
    a, b = (random_network(rng, n, directed=directed, density=0.2, loops=True) for n in (24, 27))
    fast, balanced = (edit_distance(as_graph(a), as_graph(b), effort=e) for e in EFFORTS[:2])
    assert fast.lower_bound <= balanced.lower_bound < balanced.distance <= fast.distance
    for result in (fast, balanced):
        assert result.distance == edits_of(result.pairs, a, b)
        assert not result.optimal
    other_way = edit_distance(as_graph(shuffled(b, rng)), as_graph(shuffled(a, rng)), n_jobs=2)
    assert (other_way.distance, other_way.lower_bound) == (balanced.distance, balanced.lower_bound)


@pytest.mark.parametrize("edits", [0, 5])
def test_a_few_edits_to_a_larger_graph_are_found(edits):
    rng = np.random.default_rng(3)
    a = random_network(rng, 80, density=0.06)
    b = shuffled(a, rng)
    b.remove_edges_from(list(b.edges)[:edits])
    result = edit_distance(as_graph(a), as_graph(b))
    assert (result.distance, result.optimal) == (edits, True)


def test_known_distances_between_molecules(data_dir):
    with zipfile.ZipFile(data_dir / "molecules" / "aids700_ged.zip") as archive:
        records, known = json.loads(archive.read("graphs.json")), np.load(archive.open("ged.npy"))
    graphs = [Graph.from_edges(r["edges"], size=r["n"], labels=r["labels"]) for r in records]
    for i, j in np.random.default_rng(0).choice(np.argwhere(known >= 0), 500):
        assert edit_distance(graphs[i], graphs[j]).distance == known[i, j]


def test_proofs_hold_against_a_longer_search(data_dir):
    graphs = read(data_dir / "tu" / "MUTAG.zip")
    for g, h in itertools.pairwise(graphs[:12]):
        fast, balanced = (edit_distance(g, h, effort=e, seed=k) for k, e in enumerate(EFFORTS[:2]))
        assert max(fast.lower_bound, balanced.lower_bound) <= min(fast.distance, balanced.distance)


PATH = Graph.from_edges([(0, 1), (1, 2)])


@pytest.mark.parametrize(
    ("other", "keywords", "message"),
    [
        (Graph(np.eye(2)), {}, "needs edges"),
        (Graph.from_edges([(0, 1)], features=[0.5, 1]), {}, "real-valued features"),
        (Graph.from_edges([(0, 1)], labels=["C", "N"]), {}, "labels"),
        (Graph.from_edges([(0, 1)], size=5001), {}, "at most 5000"),
        (nx.path_graph(2), {}, "h must be"),
        (PATH, {"effort": "more"}, "effort must be"),
        (PATH, {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_is_refused(other, keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        edit_distance(PATH, other, **keywords)


def test_ctrl_c_ends_the_search():
    rng = np.random.default_rng(4)
    g, h = (as_graph(random_network(rng, 60)) for _ in range(2))
    assert_ends_on_a_signal(lambda: edit_distance(g, h, effort="thorough", n_jobs=1), looks=3)
