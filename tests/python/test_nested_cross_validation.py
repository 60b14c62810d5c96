import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from gromov import Graph, GraphSVC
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


def test_the_choice_for_a_fold_does_not_depend_on_that_folds_graphs():
    points, targets = overlapping_classes()
    svms, splits = Svms(targets, penalties=(1.0,), folds=2), stratified_splits(targets, 2, 0)
    before = nested_cross_validation(mixed_costs(points), svms, Search(), splits)
    points[splits[0][1]] *= [1e4, 1]
    after = nested_cross_validation(mixed_costs(points), svms, Search(), splits)
    assert after[0].setting == before[0].setting
    assert after[1].setting != before[1].setting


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
        GraphSVC()._cross_validate(graphs, [0, 0, 0, 0, 1], 10)
