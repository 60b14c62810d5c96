import itertools
import pickle

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted, validate_data

from gromov import Graph, GraphKMeans, GraphKMedoids, pairwise
from gromov.datasets import community_graphs, noisy_cycles

both_models = pytest.mark.parametrize("Model", [GraphKMeans, GraphKMedoids])


def small_communities(count=12):
    return community_graphs(count, communities=[1, 2, 3], sizes=[9, 12])


def single_nodes(points):
    return [Graph([[0]], features=[point]) for point in points]


@both_models
def test_community_graphs_are_grouped_by_kind(Model):
    scores = []
    for seed in range(3):
        graphs, kinds = community_graphs(seed=seed)
        scores.append(adjusted_mutual_info_score(kinds, Model(4, seed=seed).fit_predict(graphs)))
    assert np.mean(scores) >= 0.95


@pytest.mark.parametrize(("Model", "measure"), [(GraphKMeans, "cost"), (GraphKMedoids, "distance")])
@pytest.mark.parametrize("options", [{}, {"q": 1}, {"alpha": 1, "effort": "fast"}])
def test_labels_and_inertia_are_those_of_the_nearest_centers(Model, measure, options):
    graphs = noisy_cycles(14, sizes=range(6, 11))
    model = Model(3, **options).fit(graphs)
    result = pairwise(graphs, model.cluster_centers_, **model.options_)
    assert np.array_equal(model.labels_, result.cost.argmin(axis=1))
    assert np.array_equal(model.predict(graphs), model.labels_)
    assert np.array_equal(model.transform(graphs), result.distance)
    assert model.inertia_ == pytest.approx(getattr(result, measure).min(axis=1).sum())
    assert model.score(graphs) == pytest.approx(-model.inertia_)


@both_models
def test_threads_and_numbering_change_nothing(Model):
    graphs, random = noisy_cycles(14, sizes=range(6, 11)), np.random.default_rng(0)
    orders = (random.permutation(len(graph)) for graph in graphs)
    shuffled = [
        Graph(graph.structure[np.ix_(order, order)], features=graph.features[order])
        for graph, order in zip(graphs, orders, strict=True)
    ]
    first, second = (
        Model(4, n_init=3, n_jobs=1).fit(graphs),
        Model(4, n_init=3, n_jobs=7).fit(shuffled),
    )
    assert first.inertia_ == second.inertia_
    assert np.array_equal(first.labels_, second.labels_)


def test_on_single_nodes_the_centroids_are_the_means_and_copies_count():
    points = np.random.default_rng(0).normal(size=(30, 2))[[*range(30), 0, 0, 0, 5]]
    model = GraphKMeans(4, alpha=0, tolerance=0).fit(single_nodes(points))
    means = np.array([points[model.labels_ == k].mean(axis=0) for k in range(4)])
    np.testing.assert_allclose([center.features[0] for center in model.cluster_centers_], means)
    assert model.inertia_ == pytest.approx(np.sum((points - means[model.labels_]) ** 2))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("k", [1, 3])
def test_medoids_are_the_best_of_all_subsets(seed, k):
    points = np.random.default_rng(seed).normal(size=(12, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    subsets = map(list, itertools.combinations(range(12), k))
    best = min(distances[subset].min(axis=0).sum() for subset in subsets)
    model = GraphKMedoids(k, alpha=0).fit(single_nodes(points))
    assert model.inertia_ == pytest.approx(best)
    assert distances[model.medoid_indices_].min(axis=0).sum() == pytest.approx(best)


def test_more_starts_never_cost_more():
    graphs = single_nodes(np.random.default_rng(0).normal(size=(60, 2)))
    costs = [GraphKMeans(7, n_init=n, effort="fast").fit(graphs).inertia_ for n in (1, 3, 20)]
    assert costs[0] >= costs[1] >= costs[2]
    assert costs[0] > costs[2]


PATHS = [Graph.from_networkx(nx.path_graph(size)) for size in range(2, 8)]


@pytest.mark.parametrize(
    ("model", "graphs", "labels"),
    [
        (GraphKMeans(3, size=1), PATHS, [0] * 6),
        (GraphKMeans(3), PATHS[:1] * 4, [0] * 4),
        (GraphKMeans(3, size=4), PATHS[1:3] * 2, [0, 1, 0, 1]),
        (GraphKMedoids(3), PATHS[:1] * 4, [0] * 4),
    ],
)
def test_labels_are_the_nearest_centers_where_centers_coincide(model, graphs, labels):
    with pytest.warns(ConvergenceWarning, match=f"only {len(set(labels))} of the 3 clusters"):
        model.fit(graphs)
    assert model.labels_.tolist() == model.predict(graphs).tolist() == labels
    assert model.inertia_ == pytest.approx(-model.score(graphs))
    assert model.transform(graphs).shape == (len(graphs), 3)


@pytest.mark.filterwarnings("ignore:only . of the")
@both_models
def test_labels_are_those_of_predict_among_many_ties(Model):
    for seed in range(20):
        graphs = single_nodes(np.random.default_rng(seed).integers(5, size=9))
        model = Model(2 + seed % 5, n_init=1, seed=seed).fit(graphs)
        assert np.array_equal(model.labels_, model.predict(graphs))


@both_models
def test_the_columns_of_transform_have_names(Model):
    with pytest.raises(NotFittedError):
        Model(2).get_feature_names_out()
    names = Model(2).fit(PATHS).get_feature_names_out().tolist()
    assert names == [f"{Model.__name__.lower()}{k}" for k in range(2)]
    pytest.importorskip("pandas")
    assert list(Model(2).set_output(transform="pandas").fit_transform(PATHS).columns) == names


def test_centroids_have_the_size_asked_for_and_the_graphs_labels():
    graphs = [
        Graph.from_networkx(nx.path_graph(size), labels=[atom] * size)
        for atom in "CN"
        for size in (4, 5, 6)
    ]
    model = GraphKMeans(2, size=7, alpha=0.1).fit(graphs)
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 1]
    assert [center.labels.tolist() for center in model.cluster_centers_] == [["C"] * 7, ["N"] * 7]


@both_models
def test_new_graphs_are_compared_as_in_training(Model):
    graphs, _ = small_communities()
    bare = [Graph(graph.structure) for graph in graphs]
    model = Model(3).fit(bare)
    assert np.array_equal(model.predict(graphs), model.labels_)
    with pytest.raises(ValueError, match="has no features"):
        Model(3).fit(graphs).predict(bare)


@both_models
def test_the_tools_of_scikit_learn_take_lists_of_graphs(Model):
    graphs, kinds = small_communities(18)
    model = clone(Model(3, n_init=2))
    assert (
        cross_val_score(make_pipeline(model, LogisticRegression()), graphs, kinds, cv=2).min() > 0.8
    )
    search = GridSearchCV(model, {"n_clusters": [1, 3]}, cv=2).fit(graphs)
    assert search.best_params_ == {"n_clusters": 3}
    stored = pickle.loads(pickle.dumps(search.best_estimator_))
    assert np.array_equal(stored.transform(graphs), model.fit_transform(iter(graphs)))


class RowsAsGraphs:
    """scikit-learn's checks feed tables, so each row becomes a graph of one node."""

    def fit(self, X, y=None):
        return super().fit(single_nodes(validate_data(self, X)))

    def _compare_with_centers(self, X):
        check_is_fitted(self)
        return super()._compare_with_centers(single_nodes(validate_data(self, X, reset=False)))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        return tags


class KMeansOfRows(RowsAsGraphs, GraphKMeans):
    pass


class KMedoidsOfRows(RowsAsGraphs, GraphKMedoids):
    pass


@parametrize_with_checks([KMeansOfRows(2, n_init=2, n_jobs=1), KMedoidsOfRows(2, n_jobs=1)])
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


def test_an_unfinished_search_is_reported():
    graphs = single_nodes(np.random.default_rng(0).normal(size=(200, 2)))
    with pytest.warns(ConvergenceWarning, match="max_rounds"):
        assert GraphKMeans(5, max_rounds=1).fit(graphs).n_iter_ == 1


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (GraphKMeans(0), "n_clusters must be at least 1"),
        (GraphKMeans(5), "n_clusters is 5, but the number of graphs is 4"),
        (GraphKMeans(2, q=3), "not q = 3"),
        (GraphKMeans(2, size=0), "size must be at least 1"),
        (GraphKMeans(2, n_init=0), "n_init"),
        (GraphKMeans(2, max_rounds=0), "max_rounds"),
        (GraphKMedoids(5), "n_clusters must be between 1 and 4"),
        (GraphKMedoids(2, n_init=0), "n_init"),
    ],
)
def test_bad_options_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(single_nodes([0, 1, 2, 2]))
