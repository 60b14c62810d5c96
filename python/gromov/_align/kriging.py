"""Refines a motion by the values alone.

Drawing patches together also matches where cells happen to be sampled, which is noise of several
hundredths of the width in a slice of a few hundred. An interpolated field has none of that.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from gromov._align.overlay import Fit, Overlay
from gromov._align.patches import Patches
from gromov._base.convert import FloatArray

_LENGTH = 0.5  # Of the Matérn kernel, in radii.
_NOISES = np.geomspace(0.02, 30, 14)  # Over the variance of the field.
_FREEDOM = 4  # Of Student's distribution, which forgives outliers.
_STEPS_PER_WEIGHING = 4


class Field:
    """A Gaussian process for each component, with the noise that its values make likeliest."""

    def __init__(self, patches: Patches) -> None:
        self.centres, self.values = patches.centres, np.split(patches.values, 2, axis=1)[0]
        strengths, self._modes = np.linalg.eigh(self._kernel(self.centres)[0])
        parts = self._modes.T @ (self.values - self.values.mean(axis=0))
        variances = strengths[:, None] + _NOISES
        scales = (parts**2).T @ (1 / variances) / len(parts) + 1e-12
        best = (len(parts) * np.log(scales) + np.log(variances).sum(axis=0)).argmin(axis=1)
        self._scales, self._noises = scales[np.arange(len(best)), best], _NOISES[best]
        self._precisions = 1 / variances[:, best]
        self._weights = self._modes @ (parts * self._precisions)

    def _kernel(self, places: FloatArray) -> tuple[FloatArray, FloatArray]:
        distances = cdist(places, self.centres) * (np.sqrt(3) / _LENGTH)
        decay = np.exp(-distances)
        return decay * (1 + distances), decay

    def at(self, places: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Each component less its mean, and its slopes along the axes, which come first."""
        kernel, decay = self._kernel(places)
        level = decay @ self._weights
        slopes = [
            decay @ (own[:, None] * self._weights) - place[:, None] * level
            for own, place in zip(self.centres.T, places.T, strict=True)
        ]
        return kernel @ self._weights, np.array(slopes) * (3 / _LENGTH**2)

    def variances(self, places: FloatArray) -> FloatArray:
        known = (self._kernel(places)[0] @ self._modes) ** 2 @ self._precisions
        return self._scales * (np.maximum(1 - known, 0) + self._noises)


class _Weighing(NamedTuple):
    """How one slice's values follow from the other's field: gain × field + offset + noise."""

    gains: FloatArray
    offsets: FloatArray
    variances: FloatArray
    says: FloatArray


@dataclass(frozen=True)
class Kriging:
    a: Field
    b: Field

    def refined(self, overlay: Overlay, fit: Fit, steps: int, reach: float) -> Overlay:
        """It stops within `reach` spacings, and sooner if the slices agree poorly. What draws it
        farther than sampling explains is structure that only one slice has."""
        start = overlay
        for step in range(steps):
            if step % _STEPS_PER_WEIGHING == 0:
                weighings = self._weighings(overlay)
            there, back = _places(overlay)
            to_b, of_a = _step(self.a.values, self.b, there, weighings[0])
            to_a, of_b = _step(self.b.values, self.a, back, weighings[1])
            weights = np.append(of_a, of_b / overlay.motion.scale**2)
            moved = overlay.drawn_to(to_b, to_a, weights, fit)
            if moved.distance(start) > reach * start.b.spacing * min(1, 2 * start.agreement) ** 2:
                break
            overlay = moved
        return overlay

    def gain(self, first: Overlay, second: Overlay) -> float:
        """How much likelier the values are under the second motion, in nats."""
        gain = 0.0
        sides = zip((self.a, self.b), (self.b, self.a), self._weighings(first), strict=True)
        for (own, other, how), *places in zip(sides, _places(first), _places(second), strict=True):
            misses = (own.values - how.gains * other.at(each)[0] - how.offsets for each in places)
            before, after = (np.log1p(own**2 / how.variances / _FREEDOM) for own in misses)
            gain += how.says @ (before - after).sum(axis=1) * (_FREEDOM + 1) / 4
        return float(gain)

    def _weighings(self, overlay: Overlay) -> list[_Weighing]:
        sides = (self.a, self.b), (self.b, self.a), _places(overlay), overlay.covered
        return [
            _weighing(own.values, other, places, covered / (covered + 0.15))
            for own, other, places, covered in zip(*sides, strict=True)
        ]


def _places(overlay: Overlay) -> tuple[FloatArray, FloatArray]:
    """The patches of a in the frame of b, and those of b in the frame of a."""
    motion, targets = overlay.motion, overlay.b.centres
    back = np.zeros_like(targets)
    for _ in range(1 if motion.bend is None else 6):
        back += (targets - motion(back)) @ motion.matrix / motion.scale**2
    return overlay.moved, back


def _weighing(values: FloatArray, field: Field, places: FloatArray, says: FloatArray) -> _Weighing:
    means, variances = field.at(places)[0], field.variances(places)
    weights = says[:, None] / variances
    weights /= weights.sum(axis=0)
    x, y = (own - (weights * own).sum(axis=0) for own in (means, values))
    gains = ((weights * x * y).sum(axis=0) / ((weights * x * x).sum(axis=0) + 1e-30)).clip(0, 1)
    offsets = (weights * (values - gains * means)).sum(axis=0)
    excess = says @ ((y - gains * x) ** 2 / variances) / says.sum()
    return _Weighing(gains, offsets, variances * np.maximum(excess, 0.1), says)


def _step(
    values: FloatArray, field: Field, places: FloatArray, how: _Weighing
) -> tuple[FloatArray, FloatArray]:
    """Where a damped Gauss-Newton step takes each place, and how firmly."""
    means, slopes = field.at(places)
    misses, slopes = values - how.gains * means - how.offsets, slopes * how.gains
    weights = (_FREEDOM + 1) / (_FREEDOM * how.variances + misses**2)
    firmness = (weights * slopes**2).sum(axis=(0, 2)) + 1e-30
    firmness += firmness.mean() / 100
    return places + (weights * misses * slopes).sum(axis=2).T / firmness[
        :, None
    ], firmness * how.says
