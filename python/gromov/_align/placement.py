"""The search for where one slice lies on another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gromov._align import starts
from gromov._align.fitting import bent, similarity, unfolded
from gromov._align.kriging import Field, Kriging
from gromov._align.motion import Motion
from gromov._align.overlay import Fit, Overlay
from gromov._align.patches import Patches
from gromov._align.recipe import Job
from gromov._align.slices import Slice
from gromov._base.convert import FloatArray

# Patches of the smaller slice. The larger one gets up to `_MOST_RATIO` times as many.
_COARSE, _FINE, _FINEST = 128, 400, 1200
_MOST_RATIO = 3
_FINALISTS = 5
# While searching, most of a mean difference is put down to the placement.
_BATCH = 0.3
_SAME = 0.15  # Placements that differ by less than this share of the radius are one.
_STIFFNESS = 0.02  # Of a bend, at 500 cells.
_NEARLY_WHOLE = 0.8
# By dimension. A slice is easily mounted face down, but a solid is seldom mirrored.
_MIRROR_HANDICAP = {2: 0.01, 3: 0.35}
_OVERLAP_TOLERANCE = 0.15


@dataclass(frozen=True, eq=False)
class Placing:
    """Two slices, and what is known of the motion between their frames.

    Attributes:
        landmarks: Positions in a and in b.
        scale, may_mirror, overlap: As in `Job`; None is open.
    """

    a: Slice
    b: Slice
    landmarks: Sequence[tuple[int, int]] = ()
    scale: float | None = None
    may_mirror: bool = True
    overlap: float | None = None

    @property
    def noise(self) -> float:
        """That of the sampling, over what it is at 500 cells."""
        return float(np.sqrt(500 / min(len(self.a), len(self.b))))

    def level(self, count: int) -> tuple[Patches, Patches]:
        fewest = min(len(self.a), len(self.b))
        ratios = (min(round(len(own) / fewest), _MOST_RATIO) for own in (self.a, self.b))
        of_a, of_b = (count * ratio for ratio in ratios)
        return self.a.patches(of_a), self.b.patches(of_b)

    def candidates(self, job: Job) -> list[Overlay]:
        """Distinct similarities, the best first."""
        coarse, fine = self.level(_COARSE), self.level(_FINE)
        rough = [Overlay(*coarse, motion) for motion in self._starts(job)]
        if not self.a.has_values:  # Only the outlines can draw bare shapes together.
            drawn = [each.refined(self._straight, 8, may_be_cut=False) for each in rough]
            rough = self._best(drawn, 2 * _FINALISTS) + self._best(rough, 2 * _FINALISTS)
        rough = self._best(map(self._improved, rough), 2 * _FINALISTS)
        found = self._best([Overlay(*fine, each.motion) for each in rough], _FINALISTS)
        if self.a.points.shape[1] == 2:
            shifted = [starts.by_detail(each, self.scale is None) for each in found[:3]]
            found += [Overlay(*fine, motion) for motion in shifted]
        return self._best(map(self._improved, found), _FINALISTS)

    def settled(self, motion: Motion) -> Overlay:
        """The similarity that a close one leads to."""
        start = Overlay(*self.level(_FINE), motion)
        may_be_cut = self.a.has_values or min(start.inside) <= _NEARLY_WHOLE
        return self._kriged(
            start.refined(self._straight, 12, may_be_cut=may_be_cut), self._straight
        )

    def _kriged(self, overlay: Overlay, fit: Fit) -> Overlay:
        reach = min(1, 150 / min(len(self.a), len(self.b)))
        return self.kriging.refined(overlay, fit, 12, reach) if self.a.has_values else overlay

    @cached_property
    def kriging(self) -> Kriging:
        return Kriging(*map(Field, self.level(_FINE)))

    def smooth(self, straight: Overlay) -> Overlay:
        """Where the slices nearly cover each other, what sticks out is bent and not cut."""
        found = straight
        if min(straight.inside) > _NEARLY_WHOLE:
            rough = Overlay(*self.level(_COARSE), straight.motion)
            found = replace(found, motion=rough.refined(self._bent, 16, may_be_cut=False).motion)
        found = found.refined(self._bent, 16, may_be_cut=min(found.inside) <= _NEARLY_WHOLE)
        found = self._kriged(found, self._bent)
        return replace(found, motion=unfolded(found.motion))

    def finest(self, overlay: Overlay) -> Overlay:
        """Sharper, where the slices have cells enough."""
        if min(len(self.a), len(self.b)) < 4 * _FINEST:
            return overlay
        fit = self._straight if overlay.motion.bend is None else self._bent
        found = Overlay(*self.level(_FINEST), overlay.motion).refined(fit, 12)
        return replace(found, motion=unfolded(found.motion))

    def allows(self, overlay: Overlay) -> bool:
        is_on_its_side = self.may_mirror or not overlay.motion.is_mirrored
        return is_on_its_side and self._overlap_missed(overlay) == 0

    def _overlap_missed(self, overlay: Overlay) -> float:
        if self.overlap is None:
            return 0
        return max(0, abs(overlay.inside[0] - self.overlap) / _OVERLAP_TOLERANCE - 1)

    def merit(self, overlay: Overlay) -> float:
        """The score, less what speaks against the placement."""
        doubt = _MIRROR_HANDICAP[self.a.points.shape[1]] * overlay.motion.is_mirrored
        doubt += self._overlap_missed(overlay) ** 2
        if self.landmarks:
            x, y = self._pins
            doubt += np.linalg.norm(overlay.motion(x) - y, axis=1).mean() / _SAME
        return overlay.score * float(np.exp(-doubt))

    def _improved(self, overlay: Overlay) -> Overlay:
        return overlay.refined(self._straight, 8, batch=_BATCH)

    def _best(self, overlays: Iterable[Overlay], count: int) -> list[Overlay]:
        kept: list[Overlay] = []
        for each in sorted(overlays, key=lambda each: -self.merit(each)):
            if all(each.distance(other) > _SAME * min(each.motion.scale, 1) for other in kept):
                kept.append(each)
        return kept[:count]

    def _starts(self, job: Job) -> list[Motion]:
        """At the scale of equal extent, and at that of equally dense cells."""
        a, b = self.level(_COARSE)
        scales = [self.scale] if self.scale else [1, self.b.spacing / self.a.spacing]
        is_flat = a.centres.shape[1] == 2
        found = list(
            starts.scanned(a, b, scales, self.scale is None)
            if is_flat
            else starts.along_axes(a, b, scales[0])
        )
        for scale in scales[: 2 if abs(np.log(scales[-1])) > _SAME else 1]:
            found += starts.solved(job, a, b, scale)
        if self.landmarks[1:]:
            weights = np.ones(len(self.landmarks))
            found += (similarity(*self._pins, weights, side, self.scale) for side in (False, True))
        return [each for each in found if self.may_mirror or not each.is_mirrored]

    @cached_property
    def _pins(self) -> tuple[FloatArray, FloatArray]:
        rows, columns = np.array(self.landmarks, np.intp).reshape(-1, 2).T
        return self.a.points[rows], self.b.points[columns]

    def _pinned(
        self, x: FloatArray, y: FloatArray, weights: FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The landmarks together have a tenth of the say."""
        if not self.landmarks:
            return x, y, weights
        own = np.full(len(self.landmarks), weights.sum() / 10 / len(self.landmarks))
        return np.vstack([x, self._pins[0]]), np.vstack([y, self._pins[1]]), np.append(weights, own)

    def _straight(self, x: FloatArray, y: FloatArray, weights: FloatArray, now: Motion) -> Motion:
        return similarity(*self._pinned(x, y, weights), now.is_mirrored, self.scale)

    def _bent(self, x: FloatArray, y: FloatArray, weights: FloatArray, now: Motion) -> Motion:
        return bent(
            *self._pinned(x, y, weights),
            now,
            self.a.unbent,
            _STIFFNESS * np.clip(self.noise, 0.1, 1),
        )
