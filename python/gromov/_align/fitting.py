"""The motion that takes weighted points closest to their targets."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from gromov._align.motion import Motion
from gromov._base.convert import FloatArray

# A bend that stretches nothing by this share cannot fold. Below 1, it leaves room between probes.
_MOST_STRAIN = 0.8
_BLOCK = 10_000


def similarity(
    x: FloatArray, y: FloatArray, weights: FloatArray, mirrored: bool, scale: float | None = None
) -> Motion:
    """The scale is the ratio of the spreads (Horn 1987), which noise does not shrink."""
    weights = weights / weights.sum()
    mean_x, mean_y = weights @ x, weights @ y
    x, y = x - mean_x, y - mean_y
    left, _, right = np.linalg.svd((y.T * weights) @ x)
    if (np.linalg.det(left @ right) < 0) != mirrored:
        left[:, -1] *= -1
    if scale is None:
        of_x, of_y = weights @ (x * x).sum(axis=1), weights @ (y * y).sum(axis=1)
        scale = np.sqrt(of_y / of_x) if of_x > 0 and of_y > 0 else 1
    matrix = scale * left @ right
    return Motion(matrix, mean_y - matrix @ mean_x)


@dataclass(frozen=True, eq=False)
class Bend:
    """A sum of Gaussian bumps, each with a vector."""

    centres: FloatArray
    width: float
    vectors: FloatArray

    def bumps(self, points: FloatArray) -> FloatArray:
        return np.exp(cdist(points, self.centres, "sqeuclidean") / (-2 * self.width**2))

    def __call__(self, points: FloatArray) -> FloatArray:
        parts = np.array_split(points, len(points) // _BLOCK + 1)
        return np.vstack([self.bumps(part) @ self.vectors for part in parts])

    def strain(self) -> float:
        """The most that it stretches any short line, probed on a grid around each bump."""
        dimensions = self.centres.shape[1]
        steps = self.width * np.array([*product(np.linspace(-1.2, 1.2, 5), repeat=dimensions)])
        grid = (self.centres[:, None] + steps).reshape(-1, dimensions)
        slopes = self.bumps(grid)[:, :, None] * (self.centres - grid[:, None]) / self.width**2
        return float(np.linalg.norm(self.vectors.T @ slopes, 2, axis=(1, 2)).max())


def bent(
    x: FloatArray, y: FloatArray, weights: FloatArray, start: Motion, bend: Bend, stiffness: float
) -> Motion:
    """A similarity with the side and scale of `start`, and new vectors for the bumps of `bend`.

    The bend is that of a Gaussian process, whose norm costs `stiffness` times a squared distance.
    A free scale would drift, and the bend make up for it.
    """
    weights, bumps = weights / weights.sum(), bend.bumps(x)
    prior = bend.bumps(bend.centres) + 1e-6 * np.eye(len(bend.centres))
    spread = np.linalg.solve((bumps.T * weights) @ bumps + stiffness * prior, bumps.T * weights)
    straight = similarity(
        x, y - (start.bend(x) if start.bend else 0), weights, start.is_mirrored, start.scale
    )
    vectors = spread @ (y - straight(x))
    return Motion(straight.matrix, straight.translation, Bend(bend.centres, bend.width, vectors))


def unfolded(motion: Motion) -> Motion:
    """With as much of its bend as keeps it one-to-one."""
    bend = motion.bend
    if not isinstance(bend, Bend) or (strain := bend.strain() / motion.scale) <= _MOST_STRAIN:
        return motion
    weaker = Bend(bend.centres, bend.width, bend.vectors * _MOST_STRAIN / strain)
    return Motion(motion.matrix, motion.translation, weaker)
