"""An index, and the bounds behind it, give exactly the answers of `pairwise`."""

import pickle

import numpy as np
import pytest
from conftest import require_extra
from scipy.spatial.distance import cdist

import gromov
from gromov import Graph, Index
from gromov.cli import main


def random_graphs(rng, count, kind):
    graphs = []
    for size in rng.integers(1, 14, count):
        nodes = {"labels": rng.integers(3, size=(size, 2))}
        if kind in ("clouds", "asymmetric"):
            nodes = {"features": rng.random((size, 3)), "weights": rng.random(size) ** 4}
        if kind == "clouds":
            points = rng.normal(size=(size, 2)) * [rng.uniform(1, 4), 1]
            graphs.append(Graph.from_points(points, **nodes))
        elif kind == "asymmetric":
            points = rng.normal(size=(size, 1))
            graphs.append(Graph(cdist(points, points) + points - rng.random((size, size)), **nodes))
        else:
            edges = [(k, rng.integers(max(0, k - 3), k)) for k in range(1, size)]
            types = rng.integers(2, size=size - 1) if kind == "bonds" else None
            graphs.append(Graph.from_edges(edges, size=size, edge_labels=types, **nodes))
    return graphs


def assert_same_as_pairwise(result, queries, graphs, **options):
    cost = gromov.pairwise(queries, graphs, **options).cost
    order = np.argsort(cost, kind="stable")[:, : result.indices.shape[1]]
    assert result.indices.tolist() == order.tolist()
    assert result.cost.tolist() == np.take_along_axis(cost, order, axis=1).tolist()


@pytest.mark.parametrize("kind", ["trees", "bonds", "clouds", "asymmetric"])
@pytest.mark.parametrize(
    "options",
    [{}, {"alpha": 0}, {"alpha": 1}, {"alpha": 0.05, "feature_power": 0.5}, {"q": 1}, {"q": 3}],
    ids=str,
)
def test_the_answers_are_those_of_pairwise(kind, options):
    rng = np.random.default_rng(0)
    graphs, queries = random_graphs(rng, 100, kind), random_graphs(rng, 8, kind)
    options = options | {"effort": "fast", "beta": 1}
    index = Index(graphs[:60], **options)
    index.add(graphs[60:] + graphs[:5])
    result = index.nearest(queries + graphs[:2], 3)
    assert_same_as_pairwise(result, queries + graphs[:2], graphs + graphs[:5], **index.options)
    assert result.solves < 10 * len(graphs) / 2


@pytest.mark.parametrize("metric", ["cosine", "correlation", "kl"])
def test_every_feature_metric(metric):
    graphs = random_graphs(np.random.default_rng(1), 40, "clouds")
    options = {"feature_metric": metric, "alpha": 0.01}
    assert_same_as_pairwise(
        Index(graphs, **options).nearest(graphs[:4], 4), graphs[:4], graphs, **options
    )


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_the_unit_of_the_structures_does_not_matter(scale):
    graphs = [
        Graph(g.structure * scale) for g in random_graphs(np.random.default_rng(2), 40, "clouds")
    ]
    assert_same_as_pairwise(Index(graphs).nearest(graphs[:4], 4), graphs[:4], graphs)


def test_real_molecules_on_any_number_of_threads(data_dir):
    graphs = gromov.read(data_dir / "tu" / "PTC_MR.zip", edge_labels="labels")
    one, two = (Index(graphs, n_jobs=n).nearest(graphs[5], 10) for n in (1, 2))
    assert_same_as_pairwise(two, [graphs[5]], graphs)
    assert (one.indices.tolist(), one.solves) == (two.indices.tolist(), two.solves)


def test_a_pickle_keeps_the_graphs_and_what_the_first_ones_settled():
    graphs = random_graphs(np.random.default_rng(3), 30, "bonds")
    index = Index(graphs[:5], alpha="auto", beta=3)
    index.add(graphs[5:])
    loaded = pickle.loads(pickle.dumps(index))
    result = loaded.nearest(graphs[:3], 5)
    assert result.alpha == gromov.pairwise(graphs[:5], alpha="auto", beta=3).alpha
    assert_same_as_pairwise(result, graphs[:3], graphs, alpha=result.alpha, beta=3)
    assert len(loaded) == 30 and loaded[7].labels.tolist() == graphs[7].labels.tolist()
    with pytest.raises(ValueError, match="upgrade gromov"):
        Index.__new__(Index).__setstate__(index.__getstate__() | {"version": 3})


def test_named_columns_pair_by_name():
    frame = require_extra("pandas").DataFrame({"b": [1.0, 2.0], "a": [5.0, 7.0]})
    index = Index([Graph(np.eye(2), features=frame)])
    assert index.nearest(Graph(np.eye(2), features=frame[["a", "b"]]), 1).cost == 0


def test_graphs_that_do_not_fit_leave_the_index_as_it_was():
    rng = np.random.default_rng(4)
    lone = Graph.from_edges([], size=1, labels=[[0, 0]])
    index = Index([lone])
    index.add(random_graphs(rng, 5, "bonds"))
    for kind, message in [("trees", "no edge labels"), ("clouds", "graphs\\[0\\]")]:
        with pytest.raises(ValueError, match=message):
            index.add(random_graphs(rng, 5, kind))
    assert len(index) == 6
    with pytest.raises(ValueError, match="the 6 graphs to choose from"):
        index.nearest(lone, 7)
    with pytest.raises(ValueError, match="queries is empty"):
        index.nearest([], 1)
    with pytest.raises(ValueError, match="is text, but the graphs are not molecules"):
        index.nearest("CCO", 1)


@pytest.mark.parametrize("preset", [None, "chemistry"])
def test_a_query_can_be_smiles(preset, tmp_path, capsys):
    require_extra("rdkit.Chem")
    path = tmp_path / "library.smi"
    path.write_text("C methane\nCCN amine\nc1ccccc1O phenol\nCCO ethanol\n")
    graphs = gromov.read(path, preset=preset)
    for result in (Index(graphs).nearest(["OCC", "C"], 1), gromov.nearest(["OCC", "C"], graphs, 1)):
        assert (result.indices.tolist(), result.cost.tolist()) == ([[3], [0]], [[0], [0]])
    flags = ["--preset", preset or "none"]
    assert main(["nearest", str(path), "--smiles", "Oc1ccccc1", "-k", "1", *flags]) == 0
    printed = capsys.readouterr()
    assert printed.out.split()[1] == "Oc1ccccc1,1,phenol,0.0"
    assert ("--label-weights" in printed.err) == (preset is not None)
    assert main(["nearest", str(path), "--query", "CCO"]) == 1
    assert "--smiles" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore:kept only")
@pytest.mark.parametrize(
    "options",
    [
        {"length": "order"},
        {"labels": "environment", "edge_labels": []},
        {"labels": "element", "edge_labels": "order", "structure": "adjacency"},
        {"features": "charge", "weights": "atomic_number"},
    ],
)
def test_a_text_query_is_described_as_the_library_was(options, tmp_path):
    require_extra("rdkit.Chem")
    smiles = ["CCO", "CC(=O)[O-]", "CCN.Cl", "C"]
    (tmp_path / "library.smi").write_text("\n".join(smiles))
    read = gromov.read(tmp_path / "library.smi", preset="chemistry", **options)
    for graphs in (read, [Graph.from_smiles(text, **options) for text in smiles]):
        found = pickle.loads(pickle.dumps(Index(graphs))).nearest(smiles, 4)
        assert (found.cost == np.sort(gromov.pairwise(graphs).cost)).all()


def test_a_text_query_is_refused_among_molecules_with_data_of_their_own():
    require_extra("rdkit.Chem")
    ethanol = Graph.from_smiles("CCO")
    for graph in (
        Graph.from_smiles("CCO", labels=list("xyz")),
        *gromov.weisfeiler_lehman([ethanol], 7),
    ):
        with pytest.raises(ValueError, match="is text"):
            Index([graph]).nearest("CCO", 1)
