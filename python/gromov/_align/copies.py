"""Finds the exact motion where one cloud holds the very points of the other, or some of them."""

from collections.abc import Iterable

import numpy as np
from scipy.spatial import KDTree

from gromov._align.fitting import similarity
from gromov._align.motion import Motion
from gromov._align.neighbours import thinned
from gromov._align.slices import Slice

_MOST_POINTS = 300
_STEPS = 12
_KEPT = 0.6  # The share of the pairs that each step fits.
_EXACT = 0.02  # In spacings.


def exact_motion(
    a: Slice, b: Slice, starts: Iterable[Motion], scale: float | None
) -> Motion | None:
    """By trimmed iterative closest points (Chetverikov et al. 2002), from the smaller cloud."""
    if len(a) > len(b):
        found = exact_motion(b, a, (each.inverse() for each in starts), scale and 1 / scale)
        return found and found.inverse()
    x, tree = a.points[thinned(a.points, _MOST_POINTS)], KDTree(b.points)
    for motion in starts:
        for _ in range(_STEPS):
            distances, nearest = tree.query(motion(x))
            kept = np.argsort(distances, kind="stable")[: round(_KEPT * len(x))]
            if len({*nearest[kept]}) < 0.7 * len(kept):  # It is shrinking on to a few points.
                break
            y = b.points[nearest[kept]]
            motion = similarity(x[kept], y, np.ones(len(kept)), motion.is_mirrored, scale)
            if np.linalg.norm(motion(x[kept]) - y, axis=1).mean() < _EXACT * b.spacing:
                return motion
    return None
