"""Which points lie near which, and samples that depend on neither their pose nor their order."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from gromov import _core
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph

_POOL_PER_POINT = 6
_LEAST_POOL = 2000


def nearest(
    points: FloatArray, places: FloatArray, count: int
) -> tuple[FloatArray, NDArray[np.intp]]:
    """For each place, the distances and positions of up to `count` points, the nearest first."""
    order = KDTree(places, leafsize=256, balanced_tree=False).indices  # Kind to the cache.
    found = KDTree(points).query(places[order], [*range(1, min(count, len(points)) + 1)])
    distances, positions = np.empty_like(found[0]), np.empty_like(found[1])
    distances[order], positions[order] = found
    return distances, positions


def spacings(points: FloatArray) -> FloatArray:
    """For each point, about the side of the square that it has to itself. Copies count once."""
    if len(points) < 2:
        return np.ones(len(points))
    distances = nearest(points, points, 7)[0][:, 1:]
    if distances[:, 0].all():
        return distances.mean(axis=1)
    distinct, places = np.unique(points, axis=0, return_inverse=True)
    return (
        spacings(distinct)[places.ravel()] if len(distinct) < len(points) else np.ones(len(points))
    )


def thinned(points: FloatArray, count: int) -> NDArray[np.intp]:
    """Up to `count` positions, as good as random: evenly along the distance from the centre."""
    order = np.argsort(((points - points.mean(axis=0)) ** 2).sum(axis=1), kind="stable")
    return order[np.linspace(0, len(order) - 1, min(count, len(order))).round().astype(int)]


def spread_out(points: FloatArray, count: int) -> FloatArray:
    """Up to `count` of them, each far from those before it."""
    pool = points[thinned(points, max(_POOL_PER_POINT * count, _LEAST_POOL))]
    return pool[_core.sample(Graph.from_points(pool)._native, count, [])[1]]
