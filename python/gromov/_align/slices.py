"""A slice of tissue or a cloud of points, in a frame that has no unit."""

from functools import cached_property

import numpy as np

from gromov._align.fitting import Bend
from gromov._align.motion import Motion
from gromov._align.neighbours import nearest, spacings, spread_out
from gromov._align.patches import Patches, patches_of
from gromov._base.convert import FloatArray

_BUMPS = 40
_BUMP_WIDTH = 0.9
_NEIGHBOURS = 12
# In radii. Debris beyond has no say in the placement.
_FARTHEST = 12


class Slice:
    """Its `points` are centred, and half of them lie within 1 of the centre.

    Args:
        values: A row for each point. Without columns, the density takes their place.
    """

    def __init__(self, points: FloatArray, values: FloatArray) -> None:
        largest = float(abs(points).max()) or 1
        points = points / largest
        centre = points.mean(axis=0)
        for _ in range(10):  # Towards the geometric median, which debris does not move.
            radii = np.linalg.norm(points - centre, axis=1)
            pulls = 1 / np.maximum(radii, np.median(radii) or 1)
            centre = pulls @ points / pulls.sum()
        radius = float(np.median(radii) or radii.max() or 1)
        self.centre, self.unit = centre * largest, radius * largest
        self.points = (points - centre) / radius
        self.has_values = values.shape[1] > 0
        self.values = values if self.has_values else np.log(self.spacings)[:, None]
        self._patches: dict[int, Patches] = {}

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def spacings(self) -> FloatArray:
        return spacings(self.points)

    @cached_property
    def spacing(self) -> float:
        return float(np.median(self.spacings))

    @cached_property
    def smoothed(self) -> FloatArray:
        """The mean of the values around each point."""
        near = nearest(self.points, self.points, _NEIGHBOURS)[1]
        return sum(self.values[column] for column in near.T) / near.shape[1]

    @cached_property
    def unbent(self) -> Bend:
        centres = spread_out(self.patches(400).centres, _BUMPS)
        return Bend(centres, _BUMP_WIDTH, np.zeros_like(centres))

    def patches(self, count: int) -> Patches:
        if count not in self._patches:
            near = np.linalg.norm(self.points, axis=1) <= _FARTHEST
            self._patches[count] = patches_of(self.points[near], self.values[near], count)
        return self._patches[count]

    def in_units(self, motion: Motion, target: "Slice") -> Motion:
        """A motion from its frame to the target's, for the coordinates that were given."""
        matrix = motion.matrix * (target.unit / self.unit)
        translation = motion.translation * target.unit + target.centre - matrix @ self.centre
        if not isinstance(bend := motion.bend, Bend):
            return Motion(matrix, translation)
        centres = bend.centres * self.unit + self.centre
        return Motion(
            matrix, translation, Bend(centres, bend.width * self.unit, bend.vectors * target.unit)
        )
