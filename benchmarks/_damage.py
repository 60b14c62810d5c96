"""What real scans do to a mesh. Each function takes one of unit area, and leaves it in place."""

from collections.abc import Callable
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial import KDTree

Array = NDArray[Any]
Mesh = tuple[Array, Array]
Random = np.random.Generator


def holes(points: Array, faces: Array, rng: Random) -> Mesh:
    """Twenty, which take about a tenth of the area."""
    gaps = KDTree(rng.choice(points, 20)).query(points[faces].mean(axis=1))[0]
    return points, faces[gaps > np.quantile(gaps, 0.1)]


def seams(points: Array, faces: Array, rng: Random) -> Mesh:
    """Thirty patches, each with its own vertices, shifted a little, and wound either way."""
    patches = KDTree(rng.choice(points, 30)).query(points[faces].mean(axis=1))[1]
    keys, corners = np.unique(faces * 30 + patches[:, None], return_inverse=True)
    own = corners.reshape(-1, 3)
    own = np.where((rng.random(30) < 0.5)[patches, None], own[:, ::-1], own)
    return points[keys // 30] + 0.001 * rng.normal(size=(30, 3))[keys % 30], own


def pieces(points: Array, faces: Array, rng: Random) -> Mesh:
    """Cut apart by three planes, with specks of debris around."""
    heights = (points - points.mean(axis=0)) @ rng.normal(size=(3, 3))
    faces = faces[np.ptp(np.sign(heights)[faces], axis=1).max(axis=1) == 0]
    specks = rng.uniform(points.min(0), points.max(0), (40, 1, 3)) + rng.normal(
        0, 0.005, (40, 3, 3)
    )
    more = len(points) + np.arange(120).reshape(-1, 3)
    return np.vstack([points, specks.reshape(-1, 3)]), np.vstack([faces, more])


def bad_faces(points: Array, faces: Array, rng: Random) -> Mesh:
    """Half wound the other way; 5% each are slivers, are repeated, and name a vertex twice."""
    slivers, twice, flat = (faces[rng.random(len(faces)) < 0.05] for _ in range(3))
    points = points.copy()
    points[slivers[:, 0]] = points[slivers[:, 1:]].mean(axis=1)
    faces = np.vstack([faces, twice, flat[:, [0, 0, 1]]])
    return points, np.where(rng.random((len(faces), 1)) < 0.5, faces[:, ::-1], faces)


def finer(points: Array, faces: Array, rng: Random) -> Mesh:
    """Sixteen times the faces, with noise of a tenth of an edge."""
    for _ in range(2):
        points, faces = trimesh.remesh.subdivide(points, faces)[:2]
    return points + rng.normal(0, 0.0004, points.shape), faces


def uneven(points: Array, faces: Array, rng: Random) -> Mesh:
    """On one side of a plane, the vertices in each cube of a grid are merged: about five to one."""
    is_merged = (points - points.mean(axis=0)) @ rng.normal(size=3) > 0
    cubes = (points / 0.04).round() @ [1e6, 1e3, 1]
    sides = faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    sides = sides[is_merged[sides].all(axis=1) & (np.ptp(cubes[sides], axis=1) == 0)]
    groups = trimesh.graph.connected_component_labels(sides, len(points))
    means = [np.bincount(groups, column) / np.bincount(groups) for column in points.T]
    return np.column_stack(means), groups[faces]


def cloud(points: Array, faces: Array, rng: Random) -> Mesh:
    """10,000 random points of the surface, without faces."""
    corners = points[rng.choice(faces, 10_000)]
    return np.einsum("nk,nkd->nd", rng.dirichlet([1, 1, 1], 10_000), corners), faces[:0]


DAMAGES: dict[str, Callable[[Array, Array, Random], Mesh]] = {
    "holes": holes,
    "seams": seams,
    "pieces and debris": pieces,
    "bad faces": bad_faces,
    "16 times as fine": finer,
    "unevenly coarse": uneven,
    "a bare cloud": cloud,
}
