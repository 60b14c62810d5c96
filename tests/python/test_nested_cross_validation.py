import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from gromov import Graph, GraphKMeans, GraphRegressor, GraphSVC, cross_validate
from gromov.estimators import _svms
from gromov.estimators._folds import stratified_splits
from gromov.estimators._nested import nested_cross_validation
from gromov.estimators._search import Search
from gromov.estimators._svms import Svms


def overlapping_classes(count=60):
    """Points whose squared distances, as costs, make the kernel scikit-learn's RBF."""
    targets = np.arange(count) % 3
    return np.random.default_rng(0).normal(size=(count, 2)) + targets[:, None], targets


def mixed_costs(points):
    features, structure = (cdist(x[:, None], x[:, None], "sqeuclidean") for x in points.T)
    return lambda alpha, power, _: (1 - alpha) * features ** (power / 2) + alpha * structure


@pytest.mark.parametrize("least_for_threads", [0, 1000])
def test_it_agrees_with_a_grid_search_in_each_fold(monkeypatch, least_for_threads):
    monkeypatch.setattr(_svms, "_LEAST_GRAPHS_FOR_THREADS", least_for_threads)
    points, targets = overlapping_classes()
    search = Search(alphas=(0.5,), feature_powers=(2,), gammas=(0.02, 1.0, 50.0))
    svms, splits = Svms(targets, penalties=(1.0, 30.0), folds=4), stratified_splits(targets, 3, 0)
    grid = [{"gamma": [gamma / 2], "C": [C]} for gamma in search.gammas for C in svms.penalties]
    folds = nested_cross_validation(mixed_costs(points), svms, search, splits)
    for fold, (train, test) in zip(folds, splits, strict=True):
        inner = stratified_splits(targets[train], 4, 0)
        peer = GridSearchCV(SVC(), grid, cv=inner, scoring=lambda m, x, y: sum(m.predict(x) == y))
        best = peer.fit(points[train], targets[train]).best_estimator_
        assert fold.setting == (0.5, 2, 0, 2 * best.gamma, best.C, "cost")
        assert fold.predictions.tolist() == best.predict(points[test]).tolist()


def test_the_choice_for_a_fold_does_not_depend_on_that_folds_classes():
    points, targets = overlapping_classes()
    svms, splits = Svms(targets, penalties=(1.0,), folds=2), stratified_splits(targets, 2, 0)
    before = nested_cross_validation(mixed_costs(points), svms, Search(), splits)
    targets[splits[0][1]] = np.random.default_rng(0).permutation(targets[splits[0][1]])
    after = nested_cross_validation(mixed_costs(points), svms, Search(), splits)
    assert (after[0].setting, after[0].inner_score) == (before[0].setting, before[0].inner_score)
    assert after[0].predictions.tolist() == before[0].predictions.tolist()
    assert after[1].inner_score < before[1].inner_score


@pytest.mark.parametrize("sizes", [[9] * 27 + [8] * 3, [125, 63], [2, 2], [1, 30]])
def test_folds_are_even_and_stratified_however_small_the_classes(sizes):
    targets = np.random.default_rng(0).permutation(np.repeat(range(len(sizes)), sizes))
    splits = stratified_splits(targets, 10, 0)
    assert len(splits) == min(10, len(targets))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(targets)))
    assert all(sorted([*train, *test]) == list(range(len(targets))) for train, test in splits)
    counts = np.array([np.bincount(targets[test], minlength=len(sizes)) for _, test in splits])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


def test_it_needs_two_classes_in_every_training_set():
    graphs = [Graph(np.eye(size)) for size in range(1, 6)]
    with pytest.raises(ValueError, match="two classes of at least two graphs"):
        cross_validate(GraphSVC(), graphs, [0, 0, 0, 0, 1])


def segments(count=24):
    """With their lengths, blurred."""
    lengths = np.linspace(1, 3, count)
    noise = np.random.default_rng(0).normal(0, 0.4, count)
    return [Graph.from_points([0, length]) for length in lengths], lengths + noise


def test_a_regressor_gets_the_predictions_and_scores_of_scikit_learn():
    (graphs, y), model = segments(), GraphRegressor(folds=2, C=[1, 100], kernel="cost")
    result = cross_validate(model, iter(graphs), y, folds=3)
    assert not hasattr(model, "alpha_")
    expected = cross_val_predict(model, graphs, y, cv=PredefinedSplit(result.fold_of))
    assert result.predictions == pytest.approx(expected)
    assert result.scores == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(y, expected),
            "mae": metrics.mean_absolute_error(y, expected),
            "r2": metrics.r2_score(y, expected),
            "target_deviation": y.std(),
        }
    )
    again = cross_validate(model.set_params(**result.options), graphs, y, folds=3)
    assert "auto" not in result.options.values() and again.scores == result.scores
    assert "rmse" in repr(result) and "rmse" in result._repr_html_()


def test_a_group_shares_a_fold_with_its_copies_in_the_search_too(monkeypatch):
    graphs, y = segments()
    graphs[-1], classes = graphs[0], np.where(y < 2, "short", "long")
    groups = [f"patient {k % 6}" for k in range(21)] + [None, np.nan, None]
    split, inner = _svms.inner_splits, []
    monkeypatch.setattr(_svms, "inner_splits", lambda *a: inner.append(a[3]) or split(*a))
    result = cross_validate(GraphSVC(gamma=1, folds=2), graphs, classes, groups)
    assert len(result.folds) == 8
    assert result.fold_of[6:21].tolist() == result.fold_of[:15].tolist()
    assert result.fold_of[-1] == result.fold_of[0]
    assert {len(set(own)) for own in inner} == {7}
    hits = [np.mean((result.predictions == classes)[result.fold_of == k]) for k in range(8)]
    assert result.scores["accuracy"] == pytest.approx(np.mean(hits))


@pytest.mark.parametrize(
    ("model", "keywords", "message"),
    [
        (GraphKMeans(), {}, "must be a GraphSVC or a GraphRegressor, not .*GraphKMeans"),
        (GraphSVC(), {"groups": [0, 1]}, r"groups has the shape \(2,\) for 6 graphs"),
        (GraphSVC(), {"groups": [0, 1] * 3}, "form only 2 group"),
        (GraphRegressor(), {"groups": [0, 1, 2] * 2}, "form only 3 group"),
        (GraphSVC(), {"folds": 1}, "folds must be"),
    ],
)
def test_bad_arguments_are_named(model, keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cross_validate(model, segments(6)[0], [0, 1] * 3, **keywords)
