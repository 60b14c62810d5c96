"""Jobs choose their problem from the data, whatever its units, and say what they chose."""

import pickle
import shlex

import networkx as nx
import numpy as np
import pytest
from conftest import ROOT, require_extra
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import gromov
from gromov import Graph
from gromov.cli import main

UNITS = st.sampled_from([1e-30, 1e-9, 1e-3, 1, 2.54, 1000, 1e9, 1e30])
KINDS = ("both", "features", "labels", "counts", "strengths", "bonds", "typed strengths")


def specimen(seed, kind="both", length=1, feature=1, size=9):
    rng = np.random.default_rng(seed)
    points, labels = length * rng.random((size, 2)), rng.integers(3, size=(size, 2))
    features = feature * (rng.poisson(2, (size, 40)) if kind == "counts" else rng.random((size, 3)))
    if kind.endswith(("strengths", "bonds")):
        ends = np.column_stack([np.arange(1, size), rng.integers(np.arange(1, size))])
        data = {} if kind == "bonds" else {"edge_features": features[1:, 0]}
        data |= {} if kind == "strengths" else {"edge_labels": labels[1:, 0]}
        return Graph.from_edges(ends, lengths=points[1:, 0], labels=labels, **data)
    return Graph.from_points(
        points,
        features=None if kind == "labels" else features,
        labels=None if kind == "features" else labels,
    )


def specimens(kind="both", length=1, feature=1, count=7):
    return [specimen(seed, kind, length, feature) for seed in range(count)]


@settings(max_examples=12)
@given(length=UNITS, feature=UNITS)
@pytest.mark.parametrize("kind", KINDS)
def test_units_change_no_partner_and_no_neighbour(kind, length, feature):
    usual, other = specimens(kind), specimens(kind, length, feature)
    assert gromov.match(*other[:2]).pairs == gromov.match(*usual[:2]).pairs
    expected = gromov.nearest(usual[:2], usual[2:], 5).indices
    np.testing.assert_array_equal(gromov.Index(other[2:]).nearest(other[:2], 5).indices, expected)
    np.testing.assert_array_equal(gromov.pairwise(other[:2], other[2:]).cost.argsort(), expected)


def test_units_change_no_partner_where_node_data_is_sampled():
    pairs = [
        gromov.match(*(specimen(k, "both", *units, size=300) for k in (0, 1)), effort="fast").pairs
        for units in ((1, 1), (1000, 0.37))
    ]
    assert pairs[0] == pairs[1]


@pytest.mark.parametrize(("length", "feature"), [(1e-12, 3), (1000, 1e-3)])
def test_averages_and_clusters_follow_the_units(length, feature):
    usual, other = specimens(), specimens("both", length, feature)
    expected, found = (gromov.barycenter(graphs[:2]).graph for graphs in (usual, other))
    np.testing.assert_allclose(
        np.sort(found.structure, None) / length, np.sort(expected.structure, None)
    )
    np.testing.assert_allclose(np.sort(found.features, 0) / feature, np.sort(expected.features, 0))
    model = gromov.GraphKMedoids(3)
    np.testing.assert_array_equal(model.fit_predict(other), model.fit_predict(usual))
    model = gromov.GraphKMeans(2, n_init=1).fit(other)
    np.testing.assert_array_equal(model.predict(other), model.labels_)
    assert model.score(other) == pytest.approx(-model.inertia_, rel=0.05)


def test_edge_features_beside_edge_labels_come_back_in_their_unit():
    graphs = specimens("typed strengths", feature=1000, count=1) * 2
    result = gromov.barycenter(graphs)
    scaled = graphs[0].edge_features * result.options["edge_feature_scale"]
    assert np.mean(scaled**2) == pytest.approx(1)
    for average in (result.graph, *gromov.GraphKMeans(1).fit(graphs).cluster_centers_):
        assert average.edge_features.max() == pytest.approx(graphs[0].edge_features.max())
    assert gromov.pairwise(graphs, beta=1).options["edge_feature_scale"] == 1


def test_edge_data_counts_as_much_as_the_mean_path():
    def chain(size, **keywords):
        ends = nx.path_graph(size).edges
        return Graph.from_edges(ends, edge_labels=["a"] * len(ends), **keywords)

    expected = np.mean([(i - k) ** 2 for i in range(12) for k in range(i)])
    assert gromov.pairwise([chain(12)]).options["beta"] == pytest.approx(expected)
    for graph in (chain(2), chain(12, structure="adjacency"), Graph.from_edges([], size=2)):
        assert gromov.pairwise([graph]).options["beta"] == 1


@pytest.mark.parametrize(("length", "feature"), [(2.54, 1), (1e-9, 37)])
def test_units_change_no_prediction(length, feature):
    usual, other = specimens(count=12), specimens("both", length, feature, 12)
    y = [graph.features[:, 0].mean() + graph.structure.mean() for graph in usual]
    expected, found = (
        gromov.GraphRegressor(folds=3, kernel="cost", C=10).fit(graphs[:9], y[:9]).predict(graphs)
        for graphs in (usual, other)
    )
    np.testing.assert_allclose(found, expected, rtol=1e-6)


@pytest.mark.parametrize("suffix", [".graphml", ".zip"])
def test_saved_molecules_are_still_compared_as_molecules(suffix, tmp_path):
    require_extra("rdkit")
    molecules = [*map(Graph.from_smiles, ["c1ccccc1O", "CC(=O)NC", "C[C@H](N)O"])]
    gromov.write(molecules, path := tmp_path / f"saved{suffix}")
    assert gromov.pairwise(gromov.read(path)).options == gromov.pairwise(molecules).options
    assert gromov.nearest("CNC(C)=O", gromov.read(path), 1).cost == 0
    assert gromov.pairwise(gromov.read(path, edge_labels=[])).options["label_weights"] is None


@pytest.mark.parametrize("length", [1, 1e-12])
@pytest.mark.parametrize("kind", KINDS)
def test_the_options_of_a_result_repeat_it_to_the_bit(kind, length):
    graphs = specimens(kind, length, count=4)
    calls = [
        (gromov.match, graphs[:2]),
        (gromov.pairwise, [graphs]),
        (gromov.nearest, [None, graphs, 2]),
        (gromov.barycenter, [graphs]),
    ]
    for function, arguments in calls:
        result = function(*arguments)
        assert "auto" not in result.options.values()
        again = function(*arguments, **result.options)
        np.testing.assert_array_equal(again.cost, result.cost)
        assert again.options == result.options
    matrix = gromov.pairwise(graphs)
    pair = gromov.fused_gromov_wasserstein(*graphs[:2], **matrix.options)
    assert pair.cost == matrix.cost[0, 1]
    assert gromov.fused_gromov_wasserstein(*graphs[:2], **pair.options).cost == pair.cost


@pytest.mark.parametrize("kind", KINDS)
def test_the_reference_set_alone_fixes_the_choices(kind):
    known, new = specimens(kind), [specimen(9, kind, 50, 20)]
    options = gromov.pairwise(known).options
    row = gromov.pairwise(new, known)
    assert row.options == options
    index = gromov.Index(known)
    assert index.options == gromov.nearest(new, known, 1).options
    assert index.options.items() <= options.items()
    index.add(new)
    for each in (index, pickle.loads(pickle.dumps(index))):
        np.testing.assert_array_equal(each.nearest(new, 8).cost[0], [0, *np.sort(row.cost[0])])
    model = gromov.GraphKMedoids(2).fit(known)
    assert model.options_ == options
    np.testing.assert_array_equal(model.transform(new), row.distance[:, model.medoid_indices_])


def test_a_store_is_continued_with_its_own_options_unless_others_are_named(tmp_path):
    require_extra("zarr")
    graphs, out = specimens(), tmp_path / "run.zarr"
    first = gromov.pairwise(graphs, alpha=0.5, label_scale=0, feature_power=1, out=out)
    assert gromov.pairwise(graphs, out=out).options == first.options
    assert gromov.GraphKMedoids(2, store=out).fit(graphs).options_ == first.options
    with pytest.raises(ValueError, match=r"label_scale = 0.0, not 2"):
        gromov.pairwise(graphs, label_scale=2, out=out)
    with pytest.raises(ValueError, match="other inputs"):
        gromov.pairwise([Graph(graph.structure) for graph in graphs], out=out)


@pytest.mark.parametrize(
    ("metric", "power"), [("euclidean", 2), ("euclidean", 1), ("cosine", 1), ("correlation", 2)]
)
def test_labels_add_their_mismatches_to_the_cost_of_features(metric, power):
    g, h = specimen(0), specimen(1, size=12)
    cost = cdist(g.features, h.features, metric) ** power
    cost += 0.7**power * (g.labels[:, None] != h.labels).sum(axis=2)
    options = {"feature_metric": metric, "feature_power": power, "label_scale": 0.7}
    result = gromov.fused_gromov_wasserstein(g, h, alpha=0, **options)
    assert result.cost == pytest.approx(gromov.transport(cost).cost)
    shares = gromov.node_costs(g, h, result.plan, alpha=0, **options)
    assert shares.g.sum() == pytest.approx(result.cost)


def test_labels_and_features_get_the_same_say():
    graphs = specimens()
    features, labels = (np.vstack([getattr(g, k) for g in graphs]) for k in ("features", "labels"))
    scale = gromov.pairwise(graphs).options["label_scale"]
    mismatches = (labels[:, None] != labels).sum(axis=2).mean()
    assert scale**2 * mismatches == pytest.approx(2 * features.var(axis=0).sum())
    assert gromov.pairwise(graphs, feature_metric="euclidean").options["label_scale"] == 0


def test_a_barycenter_and_an_embedding_keep_labels_beside_features():
    graphs = specimens(count=3)
    result = gromov.barycenter(graphs)
    options = gromov.pairwise(graphs).options
    keywords = {key: options[key] for key in ("alpha", "label_scale")}
    costs = [
        gromov.node_costs(result.graph, graph, plan, **keywords).g.sum()
        for graph, plan in zip(graphs, result.plans, strict=True)
    ]
    assert np.mean(costs) == pytest.approx(result.cost)
    g = graphs[0]
    relabelled = g._replace(labels=np.vstack([[7, 7], g.labels[1:]]))
    embedding = gromov.GraphEmbedding(1).fit([g, relabelled])
    cost = gromov.pairwise([g, relabelled], **embedding.options_).cost[0, 1]
    assert np.sum(np.subtract(*embedding.transform([g, relabelled])) ** 2) == pytest.approx(cost)


def test_only_raw_counts_are_compared_by_their_cosine():
    def metric(change):
        graphs = [g._replace(features=change(g.features)) for g in specimens("counts", count=2)]
        return gromov.pairwise(graphs).options["feature_metric"]

    assert metric(lambda counts: counts) == metric(lambda counts: 0.3 * counts) == "cosine"
    others = [np.log1p, np.sign, np.negative, lambda counts: counts[:, :5]]
    assert {*map(metric, others)} == {"euclidean"}


@pytest.mark.parametrize(
    ("network", "structure"),
    [
        (nx.powerlaw_cluster_graph(60, 3, 0.3, seed=0), "adjacency"),
        (nx.gnp_random_graph(40, 0.1, seed=0, directed=True), "adjacency"),
        (nx.barabasi_albert_graph(60, 1, seed=0), "shortest_path"),
        (nx.hexagonal_lattice_graph(2, 2), "shortest_path"),
        (nx.triangular_lattice_graph(10, 20), "shortest_path"),
    ],
    ids=["social", "directed", "tree", "rings", "mesh"],
)
def test_match_takes_the_adjacency_of_small_worlds(network, structure, tmp_path):
    g = Graph.from_networkx(network)
    gromov.write([g], tmp_path / "g.graphml")
    for h in (g, pickle.loads(pickle.dumps(g)), *gromov.read(tmp_path / "g.graphml")):
        assert gromov.match(g, h, effort="fast").options["structure"] == structure
    named = Graph.from_networkx(network, structure="shortest_path")
    assert gromov.match(named, named, effort="fast").options["structure"] == "shortest_path"


def test_bad_choices_are_refused():
    g, h = specimens(count=2)
    for options, message in [
        ({"structure": "adjacency"}, "g has no edges"),
        ({"label_scale": -1}, "label_scale must be"),
        ({"length_scale": 0}, "length_scale must be"),
        ({"label_weights": [0, 0]}, "label_weights must be"),
        ({"label_weights": [1], "feature_metric": "hamming"}, "label_weights is for 1"),
        ({"label_scale": 1, "feature_metric": "kl"}, "cannot go with"),
    ]:
        with pytest.raises(ValueError, match=message):
            gromov.match(g, h, **options)
    with pytest.raises(ValueError, match="has no labels"):
        gromov.pairwise([g._replace(labels=None)], [g, h])


@pytest.mark.parametrize(
    "command", ["match", "pairwise", "nearest", "barycenter", "cluster -k 1 --method k-medoids"]
)
@pytest.mark.parametrize("data", ["molecules", "tiny", "networks"])
def test_the_flags_that_a_command_prints_repeat_its_output(command, data, tmp_path, capsys):
    path = tmp_path / ("two.smi" if data == "molecules" else "two.graphml")
    if data == "molecules":
        require_extra("rdkit")
        path.write_text("c1ccccc1O\nCC(=O)NC\n")
    elif data == "tiny":
        gromov.write(specimens("both", 1e-12, count=2), path)
    else:
        gromov.write([Graph.from_networkx(nx.gnm_random_graph(9, 20, k)) for k in (0, 1)], path)
    arguments = [*command.split(), str(path)]
    assert main(arguments) == 0
    first = capsys.readouterr()
    [flags] = [
        line.partition("options: ")[2] for line in first.err.split("\n") if "options: " in line
    ]
    assert main(arguments + shlex.split(flags)) == 0
    assert capsys.readouterr() == first


def test_real_data_with_no_option(data_dir, monkeypatch):
    require_extra("rdkit")
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.setenv("GROMOV_DATA", str(data_dir))
    from benchmarks import defaults

    assert defaults.share_right(defaults.connectome(), 143) >= 0.77
    assert defaults.accuracy(gromov.read(data_dir / "tu" / "Cuneiform.zip"), effort="fast") >= 0.8
    assert defaults.accuracy(gromov.read(data_dir / "tu" / "MUTAG.zip"), effort="fast") >= 0.852
    esol = gromov.read(data_dir / "molecules" / "esol.csv", target=defaults.MOLECULES["ESOL"][1])
    assert float(defaults.regression_error(esol, effort="fast")[0]) <= 0.85
