"""Classification of graphs."""

import functools
import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from gromov._base.convert import FloatArray, as_integer, as_jobs, as_number, as_seed
from gromov._base.progress import progress_callback
from gromov._graph.graph import Graph
from gromov._solve.options import MAX_ITERATIONS, Options
from gromov.estimators._inputs import (
    Store,
    as_graphs,
    compare,
    holds_one_matrix,
    settled_for_fit,
    stored_objective,
)
from gromov.estimators._libsvm import fit_svm, without_libsvm_advice
from gromov.estimators._nested import Fold, nested_cross_validation
from gromov.estimators._search import CostMatrices, Search, kernel

Candidates = float | Iterable[float] | str


class GraphSVC(ClassifierMixin, BaseEstimator):
    """A support vector classifier of graphs on the kernel exp(−γ · FGW cost) (Vayer et al. 2019).

    `alpha`, `feature_power`, `gamma` and `C` each take a number, several numbers or "auto". Where
    that leaves a choice, `fit` makes it by cross-validation and computes each cost matrix once. The
    kernel need not be positive definite, and goes to LIBSVM as it is.

    Args:
        alpha: "auto" tries 0, 1 and four values that make the structure term about 0.01, 0.1, 1 and
            10 times the feature term; on graphs without features or labels, only 1.
        feature_power: "auto" tries 1 and 2 on features, and takes 1 on labels.
        gamma: "auto" tries 0.3, 1, 3 and 10 over the median cost between training graphs.
        C: The SVM's penalty on errors. "auto" tries 1, 10 and 100.
        folds: The number of stratified folds for that choice.
        seed: For the folds, and for the solver.
        progress: Whether to show bars on standard error.
        store: A folder that keeps the training matrices for later fits. Or one ".zarr" store of
            `pairwise`, whose `alpha` and `feature_power` then stand for "auto".
        q, feature_metric, effort, max_iterations, n_jobs: As in `pairwise`.

    Attributes:
        alpha_, feature_power_, gamma_, C_: The setting in use.
        classes_: The classes, sorted.
        support_: The positions of the training graphs with which new graphs are compared.
    """

    def __init__(
        self,
        *,
        alpha: Candidates = "auto",
        feature_power: Candidates = "auto",
        gamma: Candidates = "auto",
        C: Candidates = "auto",
        folds: int = 5,
        q: float = 2,
        feature_metric: str = "auto",
        effort: str = "balanced",
        seed: int = 0,
        max_iterations: int = MAX_ITERATIONS,
        n_jobs: int = -1,
        progress: bool = False,
        store: Store = None,
    ) -> None:
        self.alpha = alpha
        self.feature_power = feature_power
        self.gamma = gamma
        self.C = C
        self.folds = folds
        self.q = q
        self.feature_metric = feature_metric
        self.effort = effort
        self.seed = seed
        self.max_iterations = max_iterations
        self.n_jobs = n_jobs
        self.progress = progress
        self.store = store

    def fit(self, X: Iterable[Graph], y: ArrayLike) -> Self:
        """Learns the classes `y` of the graphs `X`."""
        graphs, targets = _as_training_set(X, y)
        search, costs = self._search(graphs), self._cost_matrices(graphs)
        with without_libsvm_advice():
            setting = search.best_setting(costs, targets, np.arange(len(graphs)))
            gram = kernel(costs(setting.alpha, setting.feature_power), setting.gamma)
            self._svm = fit_svm(gram, targets, setting.C)
        self.alpha_, self.feature_power_, self.gamma_, self.C_ = setting
        self.classes_, self.support_ = self._svm.classes_, self._svm.support_
        self._support_graphs = [graphs[k] for k in self.support_]
        self._fitted_options = self._solver_options(graphs)
        return self

    def predict(self, X: Iterable[Graph]) -> NDArray[Any]:
        gram = self._kernel_to_training_set(X)
        return self._svm.predict(gram)

    def decision_function(self, X: Iterable[Graph]) -> FloatArray:
        """As in `sklearn.svm.SVC`: a score per graph for two classes, else one per class."""
        gram = self._kernel_to_training_set(X)
        return self._svm.decision_function(gram)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def _cross_validate(self, X: Iterable[Graph], y: ArrayLike, outer_folds: int) -> list[Fold]:
        """Like fitting and scoring a clone in each fold, but on shared cost matrices."""
        graphs, targets = _as_training_set(X, y)
        search, costs = self._search(graphs), self._cost_matrices(graphs)
        with without_libsvm_advice():
            return nested_cross_validation(
                costs, targets, search, folds=outer_folds, progress=self.progress
            )

    def _search(self, graphs: list[Graph]) -> Search:
        stored = {name: (value,) for name, value in stored_objective(self.store).items()}
        settled = self._solver_options(graphs)
        alphas = self._alphas() or ((1.0,) if settled["alpha"] == 1 else None)
        powers = _as_positive_candidates(self.feature_power, "feature_power")
        uses_features = settled["feature_metric"] == "euclidean"
        powers = powers or stored.get("feature_power") or ((1.0, 2.0) if uses_features else (1.0,))
        if holds_one_matrix(self.store) and not len(alphas or ()) == len(powers) == 1:
            raise ValueError(
                f"{self.store} {'holds' if stored else 'does not exist, and can hold'} only one "
                "matrix; to search over alpha or feature_power, give a folder as the store"
            )
        return Search(
            alphas=alphas,
            feature_powers=powers,
            gammas=_as_positive_candidates(self.gamma, "gamma"),
            Cs=_as_positive_candidates(self.C, "C") or Search.Cs,
            folds=as_integer(self.folds, "folds", 2),
            seed=as_seed(self.seed),
            n_jobs=as_jobs(self.n_jobs),
        )

    def _alphas(self) -> tuple[float, ...] | None:
        """Those given, or else the store's."""
        stored = stored_objective(self.store)
        alphas = _as_candidates(self.alpha, "alpha") or ((stored["alpha"],) if stored else None)
        for alpha in alphas or ():
            if not 0 <= alpha <= 1:
                raise ValueError(f"alpha must be between 0 and 1, not {alpha}")
        return alphas

    def _solver_options(self, graphs: list[Graph]) -> dict[str, Any]:
        """Settled for the least alpha. `_costs` replaces `alpha` and `feature_power`."""
        alphas = self._alphas()
        searched = {"alpha": min(alphas) if alphas else None, "feature_power": None}
        return settled_for_fit(Options.among(vars(self) | searched), graphs).stored()

    def _cost_matrices(self, graphs: list[Graph]) -> CostMatrices:
        solve = functools.partial(self._costs, graphs, None, self._solver_options(graphs))
        return functools.cache(solve)

    def _costs(
        self,
        graphs: list[Graph],
        others: list[Graph] | None,
        options: dict[str, Any],
        alpha: float,
        feature_power: float,
    ) -> FloatArray:
        options = options | {"alpha": alpha, "feature_power": feature_power, "n_jobs": self.n_jobs}
        with progress_callback(self.progress, f"Comparing graphs at α = {alpha:.6g}") as report:
            return compare(graphs, others, self.store, progress=report or False, **options).cost

    def _kernel_to_training_set(self, X: Iterable[Graph]) -> FloatArray:
        """Only the support graphs' columns are filled, since the SVM reads no others."""
        check_is_fitted(self)
        graphs = as_graphs(X)
        cost = self._costs(
            graphs, self._support_graphs, self._fitted_options, self.alpha_, self.feature_power_
        )
        gram = np.zeros((len(graphs), self._svm.shape_fit_[0]))
        gram[:, self.support_] = kernel(cost, self.gamma_)
        return gram


def _as_training_set(X: Iterable[Graph], y: ArrayLike) -> tuple[list[Graph], NDArray[Any]]:
    graphs, targets = as_graphs(X), column_or_1d(y, warn=True)
    if len(targets) != len(graphs):
        raise ValueError(f"y has {len(targets)} classes for {len(graphs)} graphs")
    # Among text in a list, NumPy has turned NaN into "nan".
    for k, target in enumerate(np.asarray(y, dtype=object).ravel()):
        if _is_missing(target):
            raise ValueError(f"y[{k}] is missing, but every training graph needs a class")
    check_classification_targets(targets)
    if np.all(targets == targets[0]):
        raise ValueError(f"there is only one class to learn: all graphs have {targets[0]}")
    return graphs, targets


def _is_missing(target: Any) -> bool:
    """NaN and NaT differ from themselves, and comparing pandas' NA gives NA again."""
    is_itself = target == target
    return target is None or not isinstance(is_itself, bool | np.bool_) or not is_itself


def _as_candidates(value: Candidates, name: str) -> tuple[float, ...] | None:
    """None stands for "auto"."""
    if isinstance(value, str):
        if value != "auto":
            raise ValueError(f"{name} must be a number, several numbers or 'auto', not {value!r}")
        return None
    values = tuple(as_number(v, name) for v in (value if isinstance(value, Iterable) else [value]))
    if not values:
        raise ValueError(f"{name} is empty")
    return values


def _as_positive_candidates(value: Candidates, name: str) -> tuple[float, ...] | None:
    values = _as_candidates(value, name)
    for candidate in values or ():
        if not 0 < candidate < math.inf:
            raise ValueError(f"{name} must be positive and finite, not {candidate}")
    return values
