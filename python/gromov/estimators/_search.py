"""Chooses the setting of an SVM on exp(−γ · cost) by cross-validation on stored cost matrices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.parallel import Parallel, delayed

from gromov._base.convert import FloatArray
from gromov.estimators._libsvm import fit_svm

Positions = NDArray[np.intp]
Split = tuple[Positions, Positions]
# From α and the feature power to the costs between all graphs. It keeps what it has computed.
CostMatrices = Callable[[float, float], FloatArray]

# On fewer graphs a fit is mostly Python, which threads only slow down.
_LEAST_GRAPHS_FOR_THREADS = 500


class Setting(NamedTuple):
    alpha: float
    feature_power: float
    gamma: float
    C: float


@dataclass(frozen=True, kw_only=True)
class Search:
    """The settings to try, and how. `alphas` or `gammas` of None follow the training costs.

    Attributes:
        structure_ratios: Powers of ten: the structure term's size over the feature term's.
        gamma_factors: γ times the typical cost.
    """

    alphas: tuple[float, ...] | None = None
    feature_powers: tuple[float, ...] = (1.0,)
    gammas: tuple[float, ...] | None = None
    Cs: tuple[float, ...] = (1.0, 10.0, 100.0)
    structure_ratios: tuple[float, ...] = (0.01, 0.1, 1, 10)
    gamma_factors: tuple[float, ...] = (0.3, 1, 3, 10)
    folds: int = 5
    seed: int = 0
    n_jobs: int = -1

    def best_setting(self, costs: CostMatrices, targets: NDArray[Any], train: Positions) -> Setting:
        """Reads only the rows, columns and targets of `train`. Of equally good ones, the first."""
        objectives = self.objectives(costs, train)
        classes = np.unique(targets[train], return_inverse=True)[1]
        splits = stratified_splits(classes, self.folds, self.seed)
        n_jobs = self.n_jobs if len(train) >= _LEAST_GRAPHS_FOR_THREADS else 1
        hits: dict[Setting, int] = {}
        for objective in objectives:
            cost = block(costs(*objective), train, train)
            gammas = self._gammas_for(cost)
            if len(objectives) == len(gammas) == len(self.Cs) == 1:
                return Setting(*objective, gammas[0], self.Cs[0])
            for gamma in gammas:
                gram = kernel(cost, gamma)
                per_split = Parallel(n_jobs, prefer="threads")(
                    delayed(count_hits)(gram, classes, split, self.Cs) for split in splits
                )
                for C, count in zip(self.Cs, np.sum(per_split, axis=0), strict=True):
                    hits[Setting(*objective, gamma, C)] = count
        return max(hits, key=hits.__getitem__)

    def objectives(self, costs: CostMatrices, train: Positions) -> list[tuple[float, float]]:
        """The pairs of α and feature power to try. At α = 1 one power stands for all."""
        pairs = (
            (alpha, self.feature_powers[0] if alpha == 1 else power)
            for power in self.feature_powers
            for alpha in self.alphas or self._balanced_alphas(costs, power, train)
        )
        return list(dict.fromkeys(pairs))

    def _balanced_alphas(self, costs: CostMatrices, power: float, train: Positions) -> list[float]:
        """α / (1 − α) is a power of ten, so that different training sets share their matrices."""
        features = typical_cost(block(costs(0.0, power), train, train))
        structure = typical_cost(block(costs(1.0, self.feature_powers[0]), train, train))
        balance = round(np.log10(features) - np.log10(structure))
        exponents = (balance + round(np.log10(ratio)) for ratio in self.structure_ratios)
        return [0.0, *(1 / (1 + 10.0**-k) for k in exponents), 1.0]

    def _gammas_for(self, cost: FloatArray) -> tuple[float, ...]:
        if self.gammas is not None:
            return self.gammas
        scale = typical_cost(cost)
        return tuple(factor / scale for factor in self.gamma_factors)


def stratified_splits(targets: NDArray[Any], folds: int, seed: int) -> list[Split]:
    """(train, test) for each fold, of which there are at most as many as graphs.

    The graphs are dealt out class by class. Unlike StratifiedKFold, that works for classes with
    fewer graphs than there are folds.
    """
    shuffled = np.random.default_rng(seed).permutation(len(targets))
    dealt = shuffled[np.argsort(targets[shuffled], kind="stable")]
    tests = (np.sort(dealt[k::folds]) for k in range(min(folds, len(dealt))))
    return [(np.setdiff1d(dealt, test), test) for test in tests]


def count_hits(
    gram: FloatArray, classes: Positions, split: Split, Cs: tuple[float, ...]
) -> list[int]:
    """For each C, how many test graphs an SVM on the training graphs gets right."""
    train, test = split
    known, hidden = classes[train], classes[test]
    if np.all(known == known[0]):
        return [int(np.sum(hidden == known[0]))] * len(Cs)
    within, across = block(gram, train, train), block(gram, test, train)
    return [int(np.sum(fit_svm(within, known, C).predict(across) == hidden)) for C in Cs]


def kernel(cost: FloatArray, gamma: float) -> FloatArray:
    return np.exp(-gamma * cost)


def typical_cost(cost: FloatArray) -> float:
    """The median of the costs that are not 0 within rounding, or 1 without any."""
    positive = cost[cost > 1e-14 * cost.max()]
    return float(np.median(positive)) if positive.size else 1.0


def block(matrix: FloatArray, rows: Positions, columns: Positions) -> FloatArray:
    return matrix.take(rows, axis=0).take(columns, axis=1)
