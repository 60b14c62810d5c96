"""Ridge regression on the rows of a kernel, as the learner of a search."""

import copy
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn import config_context
from sklearn.linear_model import Ridge

from gromov._base.convert import FloatArray
from gromov.estimators._folds import inner_splits
from gromov.estimators._search import Learner, Split, block, mean_score, score_of


@dataclass(frozen=True)
class Ridges(Learner):
    """A `Learner` of numbers. Without a scorer, the score is minus the mean squared error.

    A graph's kernel values to the training graphs are its features. Unlike kernel ridge regression
    or SVR, that is a convex problem also where the kernel has negative eigenvalues.
    """

    penalties: tuple[float, ...] = (1.0, 10.0, 100.0, 1e3, 1e4)

    def scores(self, gram: FloatArray) -> FloatArray:
        splits = inner_splits(np.zeros(len(gram)), self.folds, self.seed, self.groups)
        weights = np.ones(len(gram)) if self.weights is None else self.weights
        scores = [self._scores_in(gram, split) for split in splits]
        return mean_score(scores, [weights[test].sum() for _, test in splits])

    def fit(self, gram: FloatArray, C: float) -> Ridge:
        return self._fit_each(gram, (C,))[0]

    def _fit_each(self, gram: FloatArray, penalties: tuple[float, ...]) -> list[Ridge]:
        """As one model with a target for each penalty, so that they share the matrix product."""
        targets = np.tile(self.targets[:, None], len(penalties))
        with warnings.catch_warnings(), config_context(assume_finite=True):
            warnings.simplefilter("ignore", LinAlgWarning)  # Cross-validation judges such fits.
            joint = Ridge(1 / np.array(penalties), solver="cholesky").fit(
                gram, targets, self.weights
            )
        models = [copy.copy(joint) for _ in penalties]
        rows = zip(np.atleast_2d(joint.coef_), np.atleast_1d(joint.intercept_), strict=True)
        for model, fitted in zip(models, rows, strict=True):
            model.coef_, model.intercept_ = fitted
        return models

    def _scores_in(self, gram: FloatArray, split: Split) -> list[float]:
        train, test = split
        models = self.among(train)._fit_each(block(gram, train, train), self.penalties)
        across, hidden = block(gram, test, train), self.among(test)
        if self.scorer is None:
            errors = (model.predict(across) - hidden.targets for model in models)
            return [-float(np.average(error**2, weights=hidden.weights)) for error in errors]
        return [score_of(self.scorer, m, across, hidden.targets, hidden.weights) for m in models]
