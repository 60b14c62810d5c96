"""Prediction of a number for each graph."""

from collections.abc import Iterable
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from gromov._base.convert import FloatArray, as_floats
from gromov._graph.graph import Graph
from gromov._solve.keywords import ModelKeywords
from gromov._solve.signatures import job
from gromov.estimators._inputs import Store
from gromov.estimators._kernel_model import (
    Candidates,
    KernelModel,
    as_training_set,
    weighted_positions,
)
from gromov.estimators._ridges import Ridges


@job
class GraphRegressor(RegressorMixin, KernelModel):
    """Ridge regression on each graph's kernel values to the training graphs.

    It searches for its setting as `GraphSVC` does, which explains the other arguments.

    Args:
        alpha: A number, several numbers or "auto", as in `GraphSVC`.
        feature_power: Likewise.
        C: One over the ridge's penalty on the weights. "auto" tries the powers of ten up to 10,000.
        kernel: "cost" for exp(−γ · cost), "distance" for exp(−γ · distance), or "auto" to try both.
        scoring: What the choice goes by: a scorer of scikit-learn or its name. By default the mean
            squared error.
        folds: The number of random folds for that choice.

    Attributes:
        alpha_, feature_power_, gamma_, C_, kernel_, wl_rounds_: The setting in use.
    """

    def __init__(
        self,
        *,
        alpha: Candidates = "auto",
        feature_power: Candidates = "auto",
        gamma: Candidates = "auto",
        C: Candidates = "auto",
        kernel: str = "auto",
        scoring: Any = None,
        folds: int = 5,
        n_jobs: int = -1,
        progress: bool = False,
        store: Store = None,
        **keywords: Unpack[ModelKeywords],
    ) -> None:
        self._keep(locals() | keywords)

    def fit(self, X: Iterable[Graph], y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learns the numbers `y` of the graphs `X`. A graph of weight 0 is left out."""
        graphs, learner = self._learner(X, y, sample_weight)
        train = weighted_positions(len(graphs), learner.weights)
        if len(train) < 2:
            raise ValueError("regression needs at least two training graphs")
        gram, _ = self._fit_setting(graphs, learner, train)
        self._ridge = learner.among(train).fit(gram, self.C_)
        self._graphs = [graphs[k] for k in train]
        return self

    def predict(self, X: Iterable[Graph]) -> FloatArray:
        check_is_fitted(self)
        return self._ridge.predict(self._kernel_to(X, self._graphs))

    def _learner(
        self, X: Iterable[Graph], y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[list[Graph], Ridges]:
        graphs, given, weights = as_training_set(X, y, sample_weight, "target")
        targets = as_floats(given, "y")
        for k in np.flatnonzero(np.isinf(targets)):
            raise ValueError(f"y[{k}] is infinite")
        return graphs, Ridges(targets, weights, **self._learner_arguments(Ridges.penalties))
