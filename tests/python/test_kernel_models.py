"""The regressor, and the options that it shares with the classifier, against scikit-learn.

On graphs of one node with features, the kernel on the cost at α = 0 is scikit-learn's RBF.
"""

import json
import pickle

import numpy as np
import pytest
from conftest import require_extra
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.metrics import get_scorer, log_loss
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.svm import SVC

from gromov import Graph, GraphRegressor, GraphSVC, read, weisfeiler_lehman
from gromov.cli import main
from gromov.estimators._folds import stratified_splits
from gromov.estimators._search import block

RBF = {"alpha": 0, "feature_power": 2, "n_jobs": 1}


def samples(count=60, seed=0):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(count, 2))
    values = np.sin(2 * points[:, 0]) + points[:, 1] + 0.5 * rng.normal(size=count)
    return points, [Graph([[0]], features=[point]) for point in points], values


@pytest.mark.parametrize("kernel", ["cost", "distance"])
def test_regression_is_ridge_on_the_kernels_rows(kernel):
    (points, graphs, y), (new_points, new, _) = samples(), samples(9, 1)
    weights = np.random.default_rng(0).random(len(y))
    model = GraphRegressor(gamma=0.5, C=10, kernel=kernel, **RBF).fit(graphs, y, weights)
    metric = "sqeuclidean" if kernel == "cost" else "euclidean"
    within, across = (np.exp(-0.5 * cdist(x, points, metric)) for x in (points, new_points))
    expected = Ridge(0.1).fit(within, y, weights).predict(across)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).predict(new), expected, atol=1e-9)


@pytest.mark.parametrize("scoring", [None, "neg_mean_absolute_error", "r2"])
def test_the_regressor_chooses_the_best_of_its_grid(scoring):
    points, graphs, y = samples()
    scorer, scores = get_scorer(scoring or "neg_mean_squared_error"), {}
    for kernel, metric in [("cost", "sqeuclidean"), ("distance", "euclidean")]:
        for gamma, C in [(gamma, C) for gamma in (0.1, 1, 10) for C in (0.1, 10, 1e3)]:
            gram = np.exp(-gamma * cdist(points, points, metric))
            scores[kernel, gamma, C] = sum(
                scorer(Ridge(1 / C).fit(block(gram, a, a), y[a]), block(gram, b, a), y[b])
                for a, b in stratified_splits(0 * y, 5, 0)
            )
    model = GraphRegressor(gamma=[0.1, 1, 10], C=[0.1, 10, 1e3], scoring=scoring, **RBF)
    model.fit(graphs, y)
    assert (model.kernel_, model.gamma_, model.C_) == max(scores, key=scores.get)


def test_the_defaults_learn_the_size_of_paths():
    graphs = [Graph.from_edges([(k, k + 1) for k in range(size)]) for size in range(2, 26)]
    y = np.sqrt([*map(len, graphs)])
    assert clone(GraphRegressor()).fit(graphs[::2], y[::2]).score(graphs[1:-1:2], y[1:-1:2]) > 0.99


@pytest.mark.parametrize("scoring", ["roc_auc", "f1", "balanced_accuracy"])
def test_the_classifier_chooses_as_a_grid_search_does(scoring):
    points, graphs, values = samples()
    y, grid = (values > 0.5).astype(int), {"gamma": [0.01, 0.3, 30], "C": [0.5, 20]}
    peer = GridSearchCV(SVC(), grid, scoring=scoring, cv=stratified_splits(y, 5, 0)).fit(points, y)
    model = GraphSVC(**grid, scoring=scoring, **RBF).fit(graphs, y)
    place = peer.cv_results_["params"].index({"gamma": model.gamma_, "C": model.C_})
    assert peer.cv_results_["mean_test_score"][place] == pytest.approx(peer.best_score_)


@pytest.mark.parametrize("class_weight", [None, "balanced", {"high": 5}])
def test_weights_reach_the_svm(class_weight):
    points, graphs, values = samples()
    y, weights = np.where(values > 1, "high", "low"), np.random.default_rng(0).random(len(values))
    setting = {"gamma": 0.5, "C": 2, "class_weight": class_weight}
    expected = SVC(**setting).fit(points, y, weights).decision_function(points)
    model = GraphSVC(**setting, **RBF).fit(graphs, y, weights)
    np.testing.assert_allclose(model.decision_function(graphs), expected, atol=0.01)


@pytest.mark.parametrize("estimator", [GraphSVC, GraphRegressor])
def test_a_weight_of_0_leaves_a_graph_out(estimator):
    _, graphs, values = samples(40)
    y, weights = values > 0, np.arange(40) >= 10
    weighted = estimator(**RBF).fit(graphs, y, weights)
    without = estimator(**RBF).fit(graphs[10:], y[10:])
    np.testing.assert_allclose(weighted.predict(graphs), without.predict(graphs), atol=1e-7)
    if estimator is GraphSVC:
        assert weighted.support_.tolist() == (without.support_ + 10).tolist()


@pytest.mark.parametrize("edges", [[0], [-0.7, 0.7]])
def test_probabilities_beat_the_shares_of_the_classes_on_new_graphs(edges):
    (_, graphs, values), (_, new, new_values) = samples(100), samples(200, 1)
    y, new_y = np.digitize(values, edges), np.digitize(new_values, edges)
    assert not hasattr(GraphSVC(), "predict_proba")
    model = GraphSVC(gamma=[0.3, 30], C=1, probability=True, scoring="neg_log_loss", folds=3, **RBF)
    found = model.fit(graphs, y).predict_proba(new)
    np.testing.assert_allclose(found.sum(axis=1), 1)
    shares = np.tile(np.bincount(y) / len(y), (len(new), 1))
    assert log_loss(new_y, found) < 0.75 * log_loss(new_y, shares)


@pytest.mark.parametrize(
    ("model", "y", "weights", "message"),
    [
        (GraphRegressor(), [1, 2, np.nan, 4], None, r"y\[2\] is missing"),
        (GraphRegressor(), [1, 2, np.inf, 4], None, r"y\[2\] is infinite"),
        (GraphRegressor(), list("abcd"), None, "real numbers"),
        (GraphRegressor(), [1, 2, 3, 4], [1, 1], "sample_weight has the shape"),
        (GraphRegressor(), [1, 2, 3, 4], [1, 1, -1, 1], "not negative"),
        (GraphRegressor(), [1, 2, 3, 4], [1, 0, 0, 0], "at least two"),
        (GraphRegressor(kernel="rbf"), [1, 2, 3, 4], None, "kernel must be"),
        (GraphRegressor(scoring="rmse"), [1, 2, 3, 4], None, "scoring must be"),
        (GraphSVC(class_weight={2: 1}), [0, 0, 1, 1], None, "class_weight names 2"),
        (GraphSVC(probability=True), [0, 0, 0, 1], None, "two training graphs of each class"),
        (GraphSVC(), [0, 0, 1, 1], [1, 1, 0, 0], "only one class"),
    ],
)
def test_bad_input_is_named(model, y, weights, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(samples(4)[1], y, weights)


@pytest.fixture
def alcohols(tmp_path):
    require_extra("rdkit.Chem")
    rows = [f"{'C' * n}O,{0.5 * n},{'long' if n > 8 else 'short'}\n" for n in range(1, 17)]
    (tmp_path / "known.csv").write_text("smiles,logP,chain\n" + "".join(rows))
    (tmp_path / "new.smi").write_text("OCCCCCC hexanol\n")
    return [str(tmp_path / "known.csv"), "--preset", "chemistry", "--folds", "3"]


def test_the_command_measures_and_predicts(alcohols, tmp_path, capsys):
    command = ["regress", *alcohols, "--target", "logP"]
    measuring = [*command, "--outer-folds", "2", "--alpha", "0.1", "--alpha", "0.9"]
    assert main([*measuring, "--json"]) == 0
    output = capsys.readouterr()
    report = json.loads(output.out)
    assert "options: --beta 1 --feature-metric hamming" in output.err
    graphs = read(alcohols[0], preset="chemistry", target="logP")
    folds = stratified_splits(np.zeros(len(graphs)), 2, 0)
    model = GraphRegressor(alpha=[0.1, 0.9], folds=3)
    predicted = cross_val_predict(model, list(graphs), graphs.targets, cv=folds)
    assert report["rmse"] == pytest.approx(np.sqrt(np.mean((predicted - graphs.targets) ** 2)))
    assert main(measuring) == 0
    assert f"{report['rmse']:.4g}" in capsys.readouterr().out
    assert main([*command, "--predict", str(tmp_path / "new.smi")]) == 0
    header, row = capsys.readouterr().out.split()
    assert header == "graph,predicted" and float(row.split(",")[1]) == pytest.approx(3, abs=0.1)


def test_the_command_says_what_is_wrong_with_the_targets(alcohols, capsys):
    assert main(["regress", *alcohols]) == 1
    assert "logP" in capsys.readouterr().err.splitlines()[-1]
    assert main(["regress", *alcohols, "--target", "chain"]) == 1
    assert "'short', which is not a number" in capsys.readouterr().err


def test_classify_gives_probabilities(alcohols, tmp_path, capsys):
    options = ["--target", "chain", "--class-weight", "balanced", "--probability", "--json"]
    assert main(["classify", *alcohols, *options, "--predict", str(tmp_path / "new.smi")]) == 0
    [row] = json.loads(capsys.readouterr().out)["predictions"]
    assert row["probability of short"] == pytest.approx(1 - row["probability of long"])
    assert row["probability of short"] > 0.5


def test_a_scorer_skips_folds_that_lack_a_class_and_is_refused_if_it_does_not_suit():
    _, graphs, values = samples(30)
    rare = values >= np.sort(values)[-3]
    assert GraphSVC(scoring="neg_log_loss", gamma=1, **RBF).fit(graphs, rare).C_ in (1, 10, 100)
    with pytest.raises(ValueError, match="scoring does not suit"):
        GraphRegressor(scoring="roc_auc", **RBF).fit(graphs, values)


def test_molecules_are_also_compared_by_wider_groups():
    """The classes differ in the gap between two groups, which the preset's labels cannot see."""
    require_extra("rdkit")
    rng, classes = np.random.default_rng(0), np.arange(40) % 2
    texts = [
        f"{'C' * rng.integers(4, 12)}C(O){'C' * (2 + kind)}C(F){'C' * rng.integers(4, 12)}"
        for kind in classes
    ]
    graphs = [*map(Graph.from_smiles, texts)]
    model = GraphSVC(effort="fast").fit(graphs[:20], classes[:20])
    assert (model.alpha_, model.wl_rounds_) == (0, 2)
    assert model.score(graphs[20:], classes[20:]) == 1

    labelled = weisfeiler_lehman(graphs, 2)
    by_hand = GraphSVC(alpha=0, gamma=model.gamma_, C=model.C_).fit(labelled[:20], classes[:20])
    expected = by_hand.decision_function(labelled[20:])
    assert pickle.loads(pickle.dumps(model)).decision_function(graphs[20:]) == pytest.approx(
        expected
    )
    with pytest.raises(ValueError, match="labels"):
        model.predict([Graph.from_smiles(texts[0], preset=None)])
    assert GraphSVC(alpha=0).fit(graphs, classes).wl_rounds_ == 0


def test_class_weight_may_name_a_class_that_a_fold_lacks():
    graphs, y = [Graph.from_points(np.arange(size)) for size in range(2, 10)], [0] * 4 + [1] * 4
    found, expected = (
        GraphSVC(class_weight=weights).fit(graphs, y).decision_function(graphs)
        for weights in ({0: 1, 1: 3, 2: 5}, {0: 1, 1: 3})
    )
    np.testing.assert_array_equal(found, expected)
