"""One slice laid on another: the placement, the kind of motion, and whether they are related."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gromov._align.copies import exact_motion
from gromov._align.fitting import similarity
from gromov._align.motion import Motion
from gromov._align.neighbours import nearest, thinned
from gromov._align.overlay import Overlay
from gromov._align.partners import Laid, Neighbourhoods
from gromov._align.placement import Placing
from gromov._align.recipe import Job
from gromov._base.convert import FloatArray

# Slices with shuffled cells or of another tissue reach 0.13, and parts from two animals 0.22.
_LEAST_AGREEMENT = 0.18
# Bare points are related if they cover each other, or if their densities agree.
_LEAST_INSIDE, _SAME_DENSITY = 0.9, 0.6
# By following noise, a bend makes the values likelier by up to this many nats. At 500 cells it
# raises the score by up to this share.
_IDLE_GAIN, _IDLE_RISE = 14, 0.14
_LEAST_BETTER = 1.02
# A rival with this share less merit is e times less likely.
_RIVAL_MARGIN = 0.08
_SAME_PLACE = 0.3  # In radii.


@dataclass(frozen=True, eq=False)
class Link:
    """
    Attributes:
        straight: The best similarity.
        rivals: Other placements, which fit less well.
    """

    placing: Placing
    straight: Overlay
    rivals: list[Overlay]

    @cached_property
    def smooth(self) -> Overlay:
        return self.placing.smooth(self.straight)

    def overlay(self, bends: bool) -> Overlay:
        return self._finest_smooth if bends else self._finest_straight

    @cached_property
    def _finest_smooth(self) -> Overlay:
        return self.placing.finest(self.smooth)

    @cached_property
    def _finest_straight(self) -> Overlay:
        """Slices that hold the same cells are laid on each other by those, to within rounding."""
        overlay, (a, b) = self.placing.finest(self.straight), (self.placing.a, self.placing.b)
        for _ in range(3):
            if (twins := self.neighbourhoods(overlay).twins) is None:
                break
            x, y, side = (
                a.points[twins >= 0],
                b.points[twins[twins >= 0]],
                overlay.motion.is_mirrored,
            )
            motion = similarity(x, y, np.ones(len(x)), side, self.placing.scale)
            overlay = replace(overlay, motion=motion)
        return overlay

    def neighbourhoods(self, overlay: Overlay) -> Neighbourhoods:
        a, b, motion = self.placing.a, self.placing.b, overlay.motion
        return Neighbourhoods(
            Laid(a, motion(a.points), motion.scale), Laid(b, b.points, 1), overlay
        )

    @cached_property
    def bend_support(self) -> float:
        """Above 1 where a bend gains more than it would from noise. Bare points tell too little."""
        if not self.placing.a.has_values or self.smooth.score < _LEAST_BETTER * self.straight.score:
            return 0
        gain = self.placing.kriging.gain(self.straight, self.smooth)
        rise = (self.smooth.score / self.straight.score - 1) / max(self.placing.noise, 1 / 3)
        support = (gain / _IDLE_GAIN + rise / _IDLE_RISE) / 2
        return 0 if support > 1 and self.neighbourhoods(self.overlay(False)).is_exact else support

    @cached_property
    def has_one_unit(self) -> bool:
        """Whether the scale is too close to 1 to move cells by their distance from the nearest."""
        a, b, overlay = self.placing.a, self.placing.b, self.overlay(bends=False)
        gaps = nearest(b.points, overlay.motion(a.points[thinned(a.points, 2000)]), 1)[0]
        gap = np.median(gaps[gaps <= max(b.spacing, gaps.min())])
        change = abs(np.log(a.in_units(overlay.motion, b).scale))
        return bool(change * overlay.motion.scale <= gap + 1e-9)

    @property
    def is_related(self) -> bool:
        if self.placing.a.has_values:
            return self.straight.agreement >= _LEAST_AGREEMENT
        return (
            min(self.straight.inside) >= _LEAST_INSIDE or self.straight.agreement >= _SAME_DENSITY
        )

    def certainty(self) -> FloatArray:
        """For each cell of a, the chance that the true placement has it about where this does."""
        points, own = self.placing.a.points, self.straight.motion
        merits = np.array([*map(self.placing.merit, [self.straight, *self.rivals])])
        chances = np.exp((merits / (merits.max() or 1) - 1) / _RIVAL_MARGIN)
        here, reach = own(points), _SAME_PLACE * min(own.scale, 1)
        agreeing = np.full(len(points), chances[0])
        for chance, rival in zip(chances[1:], self.rivals, strict=True):
            squares = ((rival.motion(points) - here) ** 2).sum(axis=1)
            agreeing += chance * np.exp(-squares / (2 * reach**2))
        return agreeing / chances.sum()


def searched(job: Job, placing: Placing) -> Link:
    """The search runs free first, and again only if its result goes against the user's choices.
    So the choices that it reports lead to the same result."""
    link, a, b = _best(job, placing), placing.a, placing.b
    wanted = replace(placing, may_mirror=job.reflection is not False, overlap=job.overlap)
    if job.motion == "rigid" and not link.has_one_unit:
        return _best(job, replace(wanted, scale=a.unit / b.unit))
    if wanted.allows(link.straight):
        return replace(link, rivals=[*filter(wanted.allows, link.rivals)])
    link = _best(job, wanted)
    if job.motion == "rigid" and not link.has_one_unit:
        return _best(job, replace(wanted, scale=a.unit / b.unit))
    return link


def near(placing: Placing, motion: Motion) -> Link:
    """From a placement that is known to be close."""
    return Link(placing, placing.settled(motion), [])


def _best(job: Job, placing: Placing) -> Link:
    best, *rivals = placing.candidates(job)
    # Two lattices coincide in many ways, so with values only the best placement may be a copy.
    starts = [each.motion for each in ([best] if placing.a.has_values else [best, *rivals])]
    if exact := exact_motion(placing.a, placing.b, starts, placing.scale):
        link = Link(placing, replace(best, motion=exact), [])
        if not placing.a.has_values or link.neighbourhoods(link.straight).is_exact:
            return link
    return Link(placing, placing.settled(best.motion), rivals)
