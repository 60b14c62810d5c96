"""Sharpens a rough map between two surfaces, by matching ever more of their eigenfunctions.

This is ZoomOut (Melzi et al. 2019), run in both directions at once. A map is held as the matrix of
the correlations that it gives between the eigenfunctions of the two surfaces.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gromov._align.mesh_repair import Indices, face_vectors
from gromov._align.mesh_surface import Surface
from gromov._base.convert import FloatArray

Singles = NDArray[np.float32]

# The weights of the normals and of the relief, beside 1 for the eigenfunctions. At twice this
# weight the normals, which follow from the map itself, make it collapse.
_NORMALS, _RELIEF = 0.3, 0.35
_ROWS_AT_ONCE = 256


class Level:
    """A sample of a surface, with what is compared at its points.

    Args:
        marks: Further columns to compare, with a row for each point of the surface.
    """

    def __init__(self, surface: Surface, count: int, marks: FloatArray) -> None:
        sample, skin, basis = surface.sample(count), surface.skin, surface.basis
        self.points, self.cells = sample.points, sample.cells
        self.areas = sample.areas.astype(np.float32)
        # Means over the cells, since an eigenfunction can peak between the points, as on a finger.
        shares = skin.areas / sample.areas[sample.cells]
        means = csr_array((shares, (sample.cells, np.arange(len(surface)))))
        self.basis, self.marks, self.relief = (
            (means @ values).astype(np.float32) for values in (basis, marks, surface.relief)
        )
        self.shape = (basis.T @ (skin.areas[:, None] * skin.points)).astype(np.float32)
        # The changes of the eigenfunctions along two sides of the largest face at each point.
        order = np.argsort(np.linalg.norm(face_vectors(skin.points, skin.faces), axis=1))
        corners = np.zeros((len(surface), 3), np.intp)
        corners[skin.faces[order]] = skin.faces[order, None]
        first, *others = corners[self.points].T
        self._slopes = (basis[np.array(others)] - basis[first]).astype(np.float32)

    def normals(self, shape: Singles) -> Singles:
        """Those that the surface has if it takes a shape, given by eigenfunctions."""
        normals = np.cross(*self._slopes[:, :, : len(shape)] @ shape)
        return np.asarray(normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30))


@dataclass(frozen=True, eq=False)
class Map:
    """`forth` has a partner for each point of one level, and `back` for each of the other."""

    correlations: Singles
    forth: Indices
    back: Indices


def fit(a: Level, b: Level, correlations: Singles, share: float = 1) -> float:
    """1 if the map keeps all distances, and less the more it stretches, tears or folds.

    Args:
        share: Of the eigenfunctions, those that must be found among the other surface's. The last
            can be missing by chance, where several have one eigenvalue.
    """
    size = len(correlations)
    count = math.ceil(share * size)
    own = [(each.basis[:, :count].T * each.areas) @ each.basis[:, :size] for each in (a, b)]
    found = [correlations[:count], correlations[:, :count]]
    return float(
        min(np.prod([*map(np.linalg.norm, found)]) / np.prod([*map(np.linalg.norm, own)]), 1)
    )


def handedness(a: Level, b: Level, found: Map) -> float:
    """Near 1 if the map keeps the outside out, and near -1 if it mirrors."""
    count = len(found.correlations)
    normals = a.normals(found.correlations @ b.shape[:count])
    return float(a.areas @ np.sum(normals * b.normals(b.shape[:count])[found.forth], axis=1))


def refined(
    a: Level,
    b: Level,
    correlations: Singles,
    counts: Iterable[int],
    *,
    side: int,
    relief: bool = False,
) -> Map:
    """One round for each of the counts of eigenfunctions.

    Args:
        side: 1 draws the map to one that keeps the outside out, and -1 to one that mirrors.
    """
    for count in counts:
        size = len(correlations)
        left, strengths, right = np.linalg.svd(correlations)
        strengths /= size**0.5
        x = [a.basis[:, :size] @ (left * strengths), a.marks]
        y = [b.basis[:, :size] @ (right.T * strengths), b.marks]
        if relief:
            x.append(_RELIEF * a.relief)
            y.append(_RELIEF * b.relief)
        if side:  # Each surface takes the shape of the other, where it should face the same way.
            own, other = a.shape[:size], b.shape[:size]
            x += [_NORMALS * side * a.normals(shape) for shape in (correlations @ other, own)]
            y += [_NORMALS * b.normals(shape) for shape in (other, correlations.T @ own)]
        forth, back = _nearest(np.hstack(x), np.hstack(y)), _nearest(np.hstack(y), np.hstack(x))
        f, g = a.basis[:, :count], b.basis[:, :count]
        correlations = ((f.T * a.areas) @ g[forth] + (f[back].T * b.areas) @ g) / 2
    return Map(correlations, forth, back)


def _nearest(x: Singles, y: Singles) -> Indices:
    """For each row of x, the nearest of y. In so many dimensions no tree beats a product."""
    rows = np.column_stack([x, np.ones(len(x), np.float32)])
    columns = np.vstack([y.T, -np.sum(y**2, axis=1) / 2])
    blocks = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
    return np.concatenate([(block @ columns).argmax(axis=1) for block in blocks])
