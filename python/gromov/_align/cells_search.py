"""The search for the plan between the groups of two assays."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from scipy.special import rel_entr

from gromov._align.cells_assay import Groups
from gromov._align.cells_hints import Hints
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov._solve.gromov_wasserstein import fused_gromov_wasserstein

# These, and the powers in `Search.candidate`, were chosen on SNARE-seq, CITE-seq and kidney: whole,
# in disjoint halves, and thinned. All structures have the mean 1.
_PENALTY = 0.05
_REGULARIZATION = 2e-3
_TILT = 0.5
# The part of the cost that hints have.
_SAY_OF_HINTS = 0.2


class Candidate(NamedTuple):
    doubt: float
    """A logarithm. The least is the best."""
    distortion: float
    plan: FloatArray


@dataclass(frozen=True)
class Search:
    """
    Attributes:
        limits: Those keywords of the engine that limit a descent.
    """

    x: Groups
    y: Groups
    hints: Hints
    limits: Mapping[str, Any]

    @cached_property
    def _cost(self) -> FloatArray | None:
        return self.hints.cost(self.x, self.y)

    def candidate(self, number: int, rng: np.random.Generator) -> Candidate:
        """Starts from one of three structures, and from the fourth on with other proportions.

        It is judged by how well it keeps distances, directions and neighbours, and how little it
        changes the proportions. These multiply, so each counts by its own range.
        """
        x, y = self.x, self.y
        own, other = ((s.distances(), s.distances(1), s.ranks)[number % 3] for s in (x, y))
        if number < 3:
            start = self._solved(own, other)
        else:
            start = self._solved(own, other, (_tilted(x, rng), _tilted(y, rng)), effort="fast")
        own, other = ((side.distances() + side.reach) / 2 for side in (x, y))
        plan = self.descended(own, other, start, _PENALTY)
        p, q = plan.sum(axis=1), plan.sum(axis=0)
        # About the centres that the plan gives them, the proportions no longer bend the shapes.
        straight, angular = (
            _distortion(x.distances(power, p), y.distances(power, q), plan) for power in (0, 1)
        )
        change = self.change(plan)
        distortion = straight**0.6 * angular**0.4
        doubt = np.log(distortion * change**0.5 * _distortion(x.reach, y.reach, plan) ** 0.25)
        if self._cost is not None:
            doubt += 2 * np.log(np.sum(self._cost * plan) + 0.05)
        return Candidate(float(doubt), distortion, plan)

    def change(self, plan: FloatArray) -> float:
        """How far a plan leaves the proportions of both assays."""
        p, q = plan.sum(axis=1), plan.sum(axis=0)
        return float(rel_entr(p, self.x.weights).sum() + rel_entr(q, self.y.weights).sum() + 1e-3)

    def descended(
        self, own: FloatArray, other: FloatArray, start: FloatArray, penalty: float
    ) -> FloatArray:
        """A soft plan that may change the proportions, scaled to the mass 1."""
        soft: dict[str, Any] = {"marginal_penalty": penalty, "regularization": _REGULARIZATION}
        plan = self._solved(own, other, init=start, effort="fast", tolerance=1e-3, **soft) + 1e-30
        return plan / plan.sum()

    def _solved(
        self,
        own: FloatArray,
        other: FloatArray,
        weights: tuple[FloatArray, FloatArray] | None = None,
        **keywords: Any,
    ) -> FloatArray:
        p, q = weights or (self.x.weights, self.y.weights)
        plan = fused_gromov_wasserstein(
            Graph(own, weights=p),
            Graph(other, weights=q),
            alpha=1 if self._cost is None else 1 - _SAY_OF_HINTS,
            feature_cost=self._cost,
            n_jobs=1,
            **(keywords | dict(self.limits)),
        ).plan
        return np.asarray(plan.toarray() if scipy.sparse.issparse(plan) else plan)


def _tilted(groups: Groups, rng: np.random.Generator) -> FloatArray:
    """Its weights, with each population grown or shrunk at random."""
    pull = groups.closeness * np.sqrt(groups.weights)
    field = pull @ rng.normal(size=len(pull)) / np.linalg.norm(pull, axis=1)
    return groups.weights * np.exp(_TILT * field)


def _distortion(own: FloatArray, other: FloatArray, plan: FloatArray) -> float:
    """1 minus the correlation between two nodes' distance and their partners'."""
    p, q = plan.sum(axis=1), plan.sum(axis=0)
    own, other = own - p @ own @ p, other - q @ other @ q
    spread = np.sqrt((p @ own**2 @ p) * (q @ other**2 @ q))
    return float(max(1 - np.sum(own @ plan @ other * plan) / (spread or 1), 1e-6))
