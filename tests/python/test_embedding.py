import pickle

import numpy as np
import pytest
import sklearn
from conftest import require_extra
from scipy.spatial.distance import pdist, squareform
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import gromov
from gromov import Graph, GraphEmbedding


def variations(kind, count=6, size=7):
    """Graphs so alike that each node's partner is evident, where linear FGW is exact."""
    rng = np.random.default_rng(0)
    base = 100 * rng.random((size, size))
    base = base if kind == "directed" else base + base.T
    graphs = []
    for _ in range(count):
        noise, edges = rng.random((size, size)), rng.integers(3, size=(size, size, 2))
        edges *= edges[..., :1] > 0
        if kind != "directed":
            noise, edges = noise + noise.T, np.minimum(edges, edges.transpose(1, 0, 2))
        data = {"features": rng.random((size, 2)), "edge_features": edges}
        if kind == "labels":
            data = {"labels": rng.integers(3, size=(size, 2)), "edge_labels": edges}
        order = rng.permutation(size)
        data = {k: v[order][:, order] if "edge" in k else v[order] for k, v in data.items()}
        graphs.append(Graph((base + noise)[order][:, order], **data))
    return graphs


@pytest.mark.parametrize("kind", ["features", "labels", "directed"])
def test_distances_are_exact_where_plans_are_matchings_that_agree(kind):
    graphs = variations(kind)
    options = {"alpha": 0.3, "beta": 2}
    vectors = GraphEmbedding(2, **options).fit_transform(graphs)
    power = 1 if kind == "labels" else 2
    expected = gromov.pairwise(graphs, feature_power=power, **options).distance
    np.testing.assert_allclose(squareform(pdist(vectors)), expected, rtol=1e-9)


def test_rare_labels_share_coordinates_and_keep_their_distances_roughly():
    rng = np.random.default_rng(1)
    base = variations("features")[0].structure
    graphs = [Graph(base, labels=rng.integers(1000, size=(7, 6))) for _ in range(30)]
    vectors = GraphEmbedding(1, alpha=0.5).fit_transform(graphs)
    assert vectors.shape[1] == 7 * 128 + 28
    expected = gromov.pairwise(graphs, alpha=0.5, feature_power=1).distance
    np.testing.assert_allclose(pdist(vectors), squareform(expected), rtol=0.15)


def test_vectors_depend_neither_on_the_batch_nor_on_threads_nor_on_pickling():
    graphs = variations("labels")
    model = GraphEmbedding(n_jobs=1).fit(graphs)
    loaded = pickle.loads(pickle.dumps(model)).set_params(n_jobs=2)
    np.testing.assert_array_equal(loaded.transform(graphs[2:]), model.transform(graphs)[2:])
    assert len(model.get_feature_names_out()) == model.transform(graphs[:1]).shape[1]


def test_real_molecules_keep_their_distances_and_classes(data_dir):
    graphs = gromov.read(data_dir / "tu" / "MUTAG.zip", edge_labels="labels")
    model = GraphEmbedding().fit(graphs)
    true = gromov.pairwise(graphs[:40], alpha=model.alpha_, feature_power=1).distance
    assert np.corrcoef(pdist(model.transform(graphs[:40])), squareform(true))[0, 1] > 0.9
    scores = cross_val_score(
        make_pipeline(GraphEmbedding(), SVC(C=10)), graphs, graphs.targets, cv=3
    )
    assert scores.mean() > 0.75


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (GraphEmbedding(0), "n_references must be"),
        (GraphEmbedding(size=0), "size must be"),
        (GraphEmbedding(feature_metric="cosine"), "'euclidean' or 'hamming'"),
    ],
)
def test_bad_options_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(variations("features"))


def test_new_graphs_need_the_same_data():
    with pytest.raises(ValueError, match="has edge labels with 2 columns"):
        GraphEmbedding().fit(variations("features")).transform(variations("labels"))


@pytest.mark.parametrize("name", ["GraphEmbedding", "GraphKMeans", "GraphKMedoids"])
def test_pandas_output_keeps_the_index(name):
    graphs = [gromov.Graph.from_points(np.arange(size) ** 2) for size in (3, 4, 6)]
    series = require_extra("pandas").Series(graphs, index=["a", "b", "c"])
    model = getattr(gromov, name)(2).set_output(transform="pandas")
    found = model.fit_transform(series)
    # scikit-learn 1.6 keeps the index of no Series, even in its own transformers.
    is_kept = not sklearn.__version__.startswith("1.6.")
    assert list(found.index) == (["a", "b", "c"] if is_kept else [0, 1, 2])
    assert found.equals(model.transform(series))
