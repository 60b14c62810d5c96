"""Two slices as patches, one moved on to the other: how well they agree, and a better motion."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gromov._align.motion import Motion
from gromov._align.patches import Floats32, Patches, gaussian
from gromov._base.convert import FloatArray

# From points, their targets and weights, and the motion so far.
Fit = Callable[[FloatArray, FloatArray, FloatArray, Motion], Motion]

# No component counts as agreeing better than to this share of its variance.
_LEAST_APART = 0.02
# The detail has several times as many independent places as the whole field. With less weight,
# layered tissue slides along its layers to a larger overlap.
_DETAIL_WEIGHT = 3
# What mere overlap is worth, in nats, over the number of columns. It decides for bare points.
_SHAPE_WEIGHT = 2.4
# A shared outline decides where the values say little. At 1.5, it overrules weak ones.
_OUTLINE_WEIGHT = 0.7
_FAIR_AGREEMENT = 0.2  # Below this, the outline counts less: two fields of view have the same.
_LEVEL_WEIGHT = 0.5
_DOUBT = 0.5  # In radii, for slices that do not agree at all.
_OVERSHOOT = 1.8
_STEPS_PER_LIKENESS = 4
# A patch that is this much less alike than typical partners are has half of its say.
_UNLIKE = 0.02
_CUT = 20
_LEAST_COVERED = 0.2
# Neighbouring patches and columns repeat each other, so that full sharpness would follow noise.
_TEMPER = 0.7


@dataclass(frozen=True, eq=False)
class Overlay:
    a: Patches
    b: Patches
    motion: Motion

    @cached_property
    def moved(self) -> FloatArray:
        return self.motion(self.a.centres)

    @cached_property
    def kernels(self) -> tuple[Floats32, Floats32]:
        """From the patches of a to those of b, and back. Each has the width of its columns."""
        unit = self.a.width * self.motion.scale
        return self.b.kernel(self.moved), gaussian(self.b.centres / unit, self.moved / unit)

    @cached_property
    def covered(self) -> tuple[FloatArray, FloatArray]:
        """For each patch of a and of b, how far it lies within the other slice, from 0 to 1."""
        there, back = self.kernels
        sums = there @ self.b.areas, back @ self.a.areas
        return np.minimum(sums[0], 1, dtype=np.float64), np.minimum(sums[1], 1, dtype=np.float64)

    @cached_property
    def overlaps(self) -> tuple[float, float]:
        return float(self.a.weights @ self.covered[0]), float(self.b.weights @ self.covered[1])

    @property
    def inside(self) -> tuple[float, float]:
        """The shares of a and of b that lie within the other. Thin places count in full."""
        of_a, of_b = (own > _LEAST_COVERED for own in self.covered)
        return float(self.a.weights @ of_a), float(self.b.weights @ of_b)

    @cached_property
    def moments(self) -> tuple[FloatArray, FloatArray, FloatArray]:
        """In the overlap, for each column: the mean and the variance of b less a, and the variance
        that this would have by chance. The mean is a batch effect, and counts for nothing."""
        a, b, (there, back) = self.a, self.b, self.kernels
        weights = np.concatenate([a.weights * self.covered[0], b.weights * self.covered[1]])
        weights /= weights.sum()
        of_a, of_b = np.vstack([a.field, a.at(back)]), np.vstack([b.at(there), b.field])
        mean_a, mean_b = weights @ of_a, weights @ of_b
        of_a, of_b = of_a - mean_a, of_b - mean_b
        chance = weights @ (of_a**2 + of_b**2) + 1e-9
        return mean_b - mean_a, weights @ (of_a - of_b) ** 2 + 1e-9, chance

    @property
    def agreement(self) -> float:
        """In the overlap: 1 for equal fields, and 0 for unrelated ones."""
        apart, chance = (np.split(own, 2)[0].sum() for own in self.moments[1:])
        return float(1 - apart / chance)

    @cached_property
    def shared_outline(self) -> float:
        """The share of the two outlines that lie on each other, with nothing beyond."""
        shares = [
            side.weights
            @ (side.rim * covered * _clear_of_cuts(side, covered))
            / (side.weights @ side.rim + 1e-9)
            for side, covered in zip((self.a, self.b), self.covered, strict=True)
        ]
        return float(np.mean(shares))

    @cached_property
    def score(self) -> float:
        """What one slice tells of the other in the whole overlap, so that neither a small overlap
        nor a poor one wins. The field and its detail count, whatever the batch effect; and so do
        the values as they are, which are all that an overlap without structure has."""
        a, b, (offset, apart, chance) = self.a, self.b, self.moments
        field, detail = _nats(apart, chance)
        anywhere = a.variance + b.variance + (a.mean - b.mean) ** 2 + 1e-9
        level, _ = _nats(apart + offset**2, anywhere)
        per_place = field + _DETAIL_WEIGHT * detail + _LEVEL_WEIGHT * level
        per_place += _SHAPE_WEIGHT / len(offset)
        trust = np.interp(self.agreement, [0, _FAIR_AGREEMENT], [0.5, 1])
        outline = _OUTLINE_WEIGHT * trust * self.shared_outline
        return float(np.mean(self.overlaps) * per_place + outline)

    @cached_property
    def sharpness(self) -> FloatArray:
        """Differences of the columns times these have the log-likelihood ratio −|d|² / 2."""
        _, apart, chance = self.moments
        return np.sqrt((1 / (apart + _LEAST_APART * chance) - 1 / chance).clip(0))

    @property
    def doubt(self) -> float:
        """About how far from its true place a cell may lie, in the frame of b."""
        return _DOUBT * min(self.motion.scale, 1) * min(1 - self.agreement, 1) ** 2

    def chance_inside(self) -> FloatArray:
        """For each patch of a, under that doubt. An outline that both share does not lower it."""
        unit = max(self.doubt, self.b.width, self.a.width * self.motion.scale)
        places = self.moved / unit
        of_b = (
            gaussian(places, self.b.centres / unit) @ self.b.areas * self.b.width ** places.shape[1]
        )
        of_a = gaussian(places, places) @ self.a.areas
        return np.minimum(of_b / of_a / (self.a.width * self.motion.scale) ** places.shape[1], 1)

    def distance(self, other: "Overlay") -> float:
        """How far the other puts a's patches from here, in the mean."""
        return float(self.a.weights @ np.linalg.norm(self.moved - other.moved, axis=1))

    def refined(
        self, fit: Fit, steps: int, *, may_be_cut: bool = True, batch: float = 1
    ) -> "Overlay":
        """Draws each patch of both slices to those near it that are alike, and fits the motion.

        Args:
            may_be_cut: Whether patches beside a part that overlaps nothing have no say. They would
                draw that part in.
            batch: The share of the mean difference that is put down to a batch effect. The rest
                draws the slices to where their values are equal.
        """
        own, a, b = self, self.a, self.b
        for step in range(steps):
            if step % _STEPS_PER_LIKENESS == 0:
                (offset, apart, _), sharpness = own.moments, own.sharpness * _TEMPER
                unlike = _UNLIKE * float(np.exp(-(sharpness**2 @ apart) / 2))
                likeness = gaussian((a.field + batch * offset) * sharpness, b.field * sharpness)
                likeness += np.float32(unlike)
                reverse = np.ascontiguousarray(likeness.T)
                says = [
                    side.weights * (_clear_of_cuts(side, covered) if may_be_cut else 1)
                    for side, covered in zip((a, b), own.covered, strict=True)
                ]
            to_b, of_a = _drawn(own.kernels[0] * likeness, b, own.covered[0], unlike)
            to_a, of_b = _drawn(own.kernels[1] * reverse, a, own.covered[1], unlike)
            own = own.drawn_to(to_b, to_a, np.append(says[0] * of_a, says[1] * of_b), fit)
        return own

    def drawn_to(
        self, to_b: FloatArray, to_a: FloatArray, weights: FloatArray, fit: Fit
    ) -> "Overlay":
        """One step, from where the patches of a belong in b's frame, and those of b in a's.

        Each side overshoots in its own frame, or else noisy targets would bias the scale.
        """
        a, b, motion = self.a, self.b, self.motion
        misses = (motion(to_a) - b.centres) @ motion.matrix / motion.scale**2
        points = np.vstack([a.centres, to_a + (_OVERSHOOT - 1) * misses])
        targets = np.vstack([to_b + (_OVERSHOOT - 1) * (to_b - self.moved), b.centres])
        return Overlay(a, b, fit(points, targets, weights, motion))


def _nats(apart: FloatArray, chance: FloatArray) -> FloatArray:
    """The mutual information of Gaussian columns: of the first half, and of the second."""
    correlations = (1 - apart / chance).clip(0, 1 - _LEAST_APART)
    return -np.log1p(-(correlations**2)).reshape(2, -1).sum(axis=1) / 2


def _clear_of_cuts(side: Patches, covered: FloatArray) -> FloatArray:
    outside = np.exp(-10 * covered).astype(np.float32)
    return np.exp(-_CUT * (side.surroundings @ outside), dtype=np.float64)


def _drawn(
    affinity: Floats32, other: Patches, covered: FloatArray, unlike: float
) -> tuple[FloatArray, FloatArray]:
    """Where each row's partners lie, and how much say it has."""
    table = other.areas[:, None] * np.column_stack([np.ones(len(other)), other.centres])
    sums = (affinity @ table.astype(np.float32)).astype(np.float64) + 1e-100
    likeness = sums[:, 0] / covered
    say = covered / (covered + 0.15) * likeness / (likeness + 2 * unlike)
    return sums[:, 1:] / sums[:, :1], say
