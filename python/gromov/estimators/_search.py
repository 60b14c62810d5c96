"""Chooses a kernel and a learner's penalty by cross-validation on stored cost matrices."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gromov._base.convert import FloatArray

Positions = NDArray[np.intp]
Split = tuple[Positions, Positions]
# From an `Objective`'s fields to the costs between all graphs. It keeps what it has computed.
CostMatrices = Callable[[float, float, int], FloatArray]

KERNELS = ("cost", "distance")


class Objective(NamedTuple):
    alpha: float
    feature_power: float
    wl_rounds: int = 0
    """If positive, nodes are compared by Weisfeiler-Lehman labels of so many rounds."""


class Setting(NamedTuple):
    alpha: float
    feature_power: float
    wl_rounds: int
    gamma: float
    C: float
    kernel: str

    @property
    def objective(self) -> Objective:
        return Objective(self.alpha, self.feature_power, self.wl_rounds)


@dataclass(frozen=True)
class Learner(ABC):
    """Fits models to the targets of some graphs. A kernel matrix has a row and column for each.

    Attributes:
        penalties: The values of C to choose from.
        groups: Graphs of one number share a fold.
    """

    targets: NDArray[Any]
    weights: FloatArray | None = None
    scorer: Any = None
    penalties: tuple[float, ...] = ()
    folds: int = 5
    seed: int = 0
    groups: Positions | None = None

    def grouped(self, groups: Positions) -> Self:
        return replace(self, groups=groups)

    def among(self, graphs: Positions) -> Self:
        """The same for only these graphs."""
        weights = None if self.weights is None else self.weights[graphs]
        groups = None if self.groups is None else self.groups[graphs]
        return replace(self, targets=self.targets[graphs], weights=weights, groups=groups)

    @abstractmethod
    def scores(self, gram: FloatArray) -> FloatArray:
        """For each penalty, its score in cross-validation. Higher is better."""

    @abstractmethod
    def fit(self, gram: FloatArray, C: float) -> Any:
        """A scikit-learn model that takes rows of the kernel."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """The kernels to try. `alphas` of None follow the costs, and `gammas` the training costs.

    Attributes:
        structure_ratios: The structure term's size over the feature term's.
        measured: The graphs whose costs give those sizes, by default all. They are the same in
            every fold, so that the folds share their matrices.
        gamma_factors: γ times the typical cost or distance.
        wl_rounds: If positive, Weisfeiler-Lehman labels of so many rounds are tried too, at α = 0.
    """

    alphas: tuple[float, ...] | None = None
    feature_powers: tuple[float, ...] = (1.0,)
    kernels: tuple[str, ...] = ("cost",)
    gammas: tuple[float, ...] | None = None
    structure_ratios: tuple[float, ...] = (0.01, 0.1, 1, 10)
    measured: Positions | None = None
    gamma_factors: tuple[float, ...] = (0.3, 1, 3, 10)
    wl_rounds: int = 0
    q: float = 2

    def best_setting(
        self, costs: CostMatrices, learner: Learner, train: Positions
    ) -> tuple[Setting, float]:
        """With its score, which is NaN if there was no choice. Of equally good ones, the first.

        It scores only on the rows, columns and targets of `train`.
        """
        objectives, learner = self.objectives(costs), learner.among(train)
        scores: dict[Setting, float] = {}
        for objective in objectives:
            cost = block(costs(*objective), train, train)
            for kernel in self.kernels:
                values = exponent(cost, kernel, self.q)
                gammas = self._gammas_for(values)
                if len(objectives) * len(self.kernels) * len(gammas) * len(learner.penalties) == 1:
                    return Setting(*objective, gammas[0], learner.penalties[0], kernel), np.nan
                for gamma in gammas:
                    found = learner.scores(np.exp(-gamma * values))
                    for C, score in zip(learner.penalties, found, strict=True):
                        if not np.isnan(score):
                            scores[Setting(*objective, gamma, C, kernel)] = float(score)
        if not scores:
            raise ValueError(
                "the scoring is undefined in every fold; give more graphs or fewer folds"
            )
        return max(scores.items(), key=lambda item: item[1])

    def objectives(self, costs: CostMatrices) -> list[Objective]:
        """Those to try. At α = 1 one power stands for all."""
        tried = [
            Objective(alpha, self.feature_powers[0] if alpha == 1 else power)
            for power in self.feature_powers
            for alpha in self.alphas or self._balanced_alphas(costs, power)
        ]
        if self.wl_rounds:
            tried.append(Objective(0.0, self.feature_powers[0], self.wl_rounds))
        return list(dict.fromkeys(tried))

    def _balanced_alphas(self, costs: CostMatrices, power: float) -> list[float]:
        features, structure = (
            typical_cost(cost if self.measured is None else block(cost, *[self.measured] * 2))
            for cost in (costs(0.0, power, 0), costs(1.0, self.feature_powers[0], 0))
        )
        return [0.0, *(1 / (1 + structure / features / r) for r in self.structure_ratios), 1.0]

    def _gammas_for(self, cost: FloatArray) -> tuple[float, ...]:
        if self.gammas is not None:
            return self.gammas
        scale = typical_cost(cost)
        return tuple(factor / scale for factor in self.gamma_factors)


def score_of(
    scorer: Any, model: Any, rows: FloatArray, targets: NDArray[Any], weights: FloatArray | None
) -> float:
    """NaN where the scorer cannot do without a class that this fold lacks."""
    keywords = {} if weights is None else {"sample_weight": weights}
    try:
        return float(scorer(model, rows, targets, **keywords))
    except (AttributeError, TypeError, ValueError) as error:
        classes = getattr(model, "classes_", None)
        if isinstance(error, ValueError) and classes is not None and set(classes) != set(targets):
            return np.nan
        raise ValueError(f"the scoring does not suit this model or its weights: {error}") from error


def mean_score(scores: list[list[float]], weights: list[float]) -> FloatArray:
    """For each penalty, the mean over the folds in which its score is defined."""
    defined = np.ma.masked_invalid(scores)
    # The rounding keeps equal numbers of hits equal, however they fall into folds.
    means = np.ma.filled(np.ma.average(defined, axis=0, weights=weights), np.nan)
    return np.array([float(f"{mean:.12g}") for mean in means])


def exponent(cost: FloatArray, kernel: str, q: float) -> FloatArray:
    """What −γ multiplies."""
    return cost if kernel == "cost" else cost ** (1 / q)


def kernel_of(cost: FloatArray, setting: Setting, q: float) -> FloatArray:
    return np.exp(-setting.gamma * exponent(cost, setting.kernel, q))


def typical_cost(cost: FloatArray) -> float:
    """The median of the costs that are not 0 within rounding, or 1 without any."""
    positive = cost[cost > 1e-14 * cost.max()]
    return float(np.median(positive)) if positive.size else 1.0


def block(matrix: FloatArray, rows: Positions, columns: Positions) -> FloatArray:
    return matrix.take(rows, axis=0).take(columns, axis=1)
