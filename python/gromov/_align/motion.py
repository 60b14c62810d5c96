"""How one input's coordinates are laid on another's."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gromov._base.convert import FloatArray


@dataclass(frozen=True, eq=False)
class Motion:
    """Takes points p to `p @ matrix.T + translation + bend(p)`.

    Attributes:
        matrix: A turn, perhaps mirrored, times the scale.
        bend: What a smooth motion adds.
    """

    matrix: FloatArray
    translation: FloatArray
    bend: Callable[[FloatArray], FloatArray] | None = None

    @property
    def scale(self) -> float:
        return math.hypot(*self.matrix[0])

    @property
    def is_mirrored(self) -> bool:
        return bool(np.linalg.slogdet(self.matrix)[0] < 0)

    def __call__(self, points: FloatArray) -> FloatArray:
        moved = points @ self.matrix.T + self.translation
        return moved if self.bend is None else moved + self.bend(points)

    def inverse(self) -> "Motion":
        """Of one that does not bend."""
        matrix = self.matrix.T / self.scale / self.scale
        return Motion(matrix, -matrix @ self.translation)

    def then(self, second: "Motion") -> "Motion":
        """This motion followed by another. Neither may bend."""
        assert self.bend is None and second.bend is None
        return Motion(second.matrix @ self.matrix, second(self.translation))
