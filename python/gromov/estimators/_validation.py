"""How well a classifier or regressor predicts graphs that it has not seen."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier
from sklearn.metrics import roc_auc_score

from gromov._base.convert import as_integer, type_name
from gromov._graph.graph import Graph
from gromov._solve.display import Displayed
from gromov._solve.options import Options
from gromov.estimators._folds import stratified_splits
from gromov.estimators._kernel_model import KernelModel
from gromov.estimators._libsvm import without_libsvm_advice
from gromov.estimators._nested import Fold, nested_cross_validation
from gromov.estimators._search import Setting


@dataclass(frozen=True, eq=False, kw_only=True)
class CrossValidationResult(Displayed):
    """What models predicted for the graphs that they had not seen.

    Attributes:
        scores: For classes, the `accuracy` and its standard `deviation` over the folds, the
            `majority_rate` that guessing reaches, and with two classes the `auc`, else None. For
            numbers, `rmse`, `mae` and `r2` over all graphs, and the `target_deviation`.
        predictions: For each graph, its class or number.
        fold_of: For each graph, the position of its fold in `folds`.
        folds: For each fold, its number of `graphs`, their `accuracy` or `rmse`, and the setting
            that the other folds chose.
        options: The estimator's keywords that all folds share, with each "auto" resolved.
    """

    scores: dict[str, Any]
    predictions: NDArray[Any] = field(repr=False)
    fold_of: NDArray[np.intp] = field(repr=False)
    folds: list[dict[str, Any]] = field(repr=False)
    options: dict[str, Any] = field(repr=False)


def cross_validate(
    estimator: KernelModel,
    graphs: Iterable[Graph],
    targets: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    folds: int = 10,
) -> CrossValidationResult:
    """Measures a `GraphSVC` or `GraphRegressor` by nested cross-validation.

    Each fold is predicted by a model that was tuned and trained on the other folds alone. All folds
    share their cost matrices, so each is computed once. The estimator itself stays as it is.

    Args:
        groups: A value for each graph, such as its patient or its scaffold. Graphs of one value
            share a fold, in the search too, as copies and the models of one file always do. A graph
            whose value is missing is on its own.
        folds: How many. They are stratified by class, and drawn from the estimator's `seed`.
    """
    if not isinstance(estimator, KernelModel):
        raise TypeError(
            f"estimator must be a GraphSVC or a GraphRegressor, not {type_name(estimator)}; "
            "sklearn.model_selection.cross_validate takes any other"
        )
    count, has_classes = as_integer(folds, "folds", 2), is_classifier(estimator)
    graphs, learner = estimator._learner(graphs, targets, None)
    named = None if groups is None else np.asarray(groups, dtype=object)
    if named is not None and named.shape != (len(graphs),):
        raise ValueError(f"groups has the shape {named.shape} for {len(graphs)} graphs")
    y = learner.targets
    _check_size(y, has_classes)  # Before the matrices, which may take long.
    options, search, costs, joined = estimator._prepared(graphs, np.arange(len(graphs)), named)
    strata = np.unique(y, return_inverse=True)[1] if has_classes else np.zeros(len(y))
    splits, distinct = stratified_splits(strata, count, learner.seed, joined), len(set(joined))
    if any(len(set(y[train])) < 2 for train, _ in splits) if has_classes else distinct < 4:
        needed = "two classes of at least two" if has_classes else "at least four"
        cause = "are copies or models of only {}" if named is None else "form only {} group(s)"
        raise ValueError(
            f"cross-validation needs {needed} different graphs{' each' * has_classes}, but the "
            f"{len(y)} graphs {cause.format(distinct)}"
        )
    with without_libsvm_advice():
        tested = nested_cross_validation(
            costs, learner.grouped(joined), search, splits, progress=estimator.progress
        )
    order = np.argsort(np.concatenate([fold.test for fold in tested]))
    predictions = np.concatenate([fold.predictions for fold in tested])[order]
    name, score = ("accuracy", _accuracy) if has_classes else ("rmse", _rmse)
    shared = Options(**options).keywords(type(estimator))
    return CrossValidationResult(
        scores=_class_scores(tested, y) if has_classes else _number_scores(predictions, y),
        predictions=predictions,
        fold_of=np.repeat(np.arange(len(tested)), [len(fold.test) for fold in tested])[order],
        folds=[
            {"graphs": len(f.test), name: score(f.predictions, y[f.test]), **f.setting._asdict()}
            for f in tested
        ],
        options={k: value for k, value in shared.items() if k not in Setting._fields},
    )


def _check_size(targets: NDArray[Any], has_classes: bool) -> None:
    sizes = np.unique(targets, return_counts=True)[1]
    if not has_classes and len(targets) < 4:
        raise ValueError(f"cross-validation needs at least four graphs, not {len(targets)}")
    if has_classes and len(sizes) == 1:
        raise ValueError(f"there is only one class to learn: all graphs have {targets[0]}")
    if has_classes and np.sum(sizes >= 2) < 2:
        raise ValueError(
            "cross-validation needs two classes of at least two graphs each, but the "
            f"{len(targets)} graphs have {len(sizes)} class(es), {np.sum(sizes >= 2)} of that size"
        )


def _class_scores(folds: list[Fold], targets: NDArray[Any]) -> dict[str, Any]:
    accuracies = [_accuracy(fold.predictions, targets[fold.test]) for fold in folds]
    sizes = np.unique(targets, return_counts=True)[1]
    mixed = [fold for fold in folds if len(sizes) == len(set(targets[fold.test])) == 2]
    areas = [roc_auc_score(targets[fold.test], fold.decisions) for fold in mixed]
    return {
        "accuracy": float(np.mean(accuracies)),
        "deviation": float(np.std(accuracies)),
        "auc": float(np.mean(areas)) if areas else None,
        "majority_rate": float(sizes.max() / len(targets)),
    }


def _number_scores(predictions: NDArray[Any], targets: NDArray[Any]) -> dict[str, Any]:
    rmse, spread = _rmse(predictions, targets), float(np.std(targets))
    return {
        "rmse": rmse,
        "mae": float(np.mean(np.abs(predictions - targets))),
        "r2": 1 - (rmse / spread) ** 2 if spread > 0 else None,
        "target_deviation": spread,
    }


def _accuracy(predictions: NDArray[Any], targets: NDArray[Any]) -> float:
    return float(np.mean(predictions == targets))


def _rmse(predictions: NDArray[Any], targets: NDArray[Any]) -> float:
    return float(np.sqrt(np.mean((predictions - targets) ** 2)))
