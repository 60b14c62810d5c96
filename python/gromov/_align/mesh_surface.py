"""A mesh at the resolution at which it is matched, with its distances and its eigenfunctions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import coo_array, csr_array, diags_array, eye_array
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import LinearOperator, eigsh, splu
from scipy.spatial import KDTree

from gromov import _core
from gromov._align.mesh_repair import (
    Indices,
    Skin,
    distinct_edges,
    distinct_faces,
    face_vectors,
    lengths_of,
    repaired,
    sides,
)
from gromov._base.convert import FloatArray

# A mesh is subdivided until it has the first number of points. Beyond the second, it is reduced to
# the third.
_FEWEST, _MOST, _REDUCED = 500, 6000, 4000
_EIGENFUNCTIONS, _POINTS_PER_EIGENFUNCTION = 100, 10
# In units of the root of the area: how far the normals and the relief are smoothed, and the length
# that a turn of the normal by one radian adds to a step.
_NORMAL_REACH, _RELIEF_REACHES, _TURN = 0.01, (0.012, 0.03), 0.025


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample:
    """Evenly spread points, the area around each, and for every point the nearest of them."""

    points: Indices
    areas: FloatArray
    cells: Indices


@dataclass(frozen=True, eq=False, kw_only=True)
class Surface:
    """Scaled to unit area.

    Attributes:
        paths: The lengths of short steps between its points.
        basis: The first eigenfunctions of its Laplacian, orthonormal by area, as columns.
        spread: Takes values at its points to the input's vertices. A stray vertex has an empty row.
        nearest: For each vertex, the nearest point, or -1.
        relief: How far each point stands out from its surroundings, at two scales, by rank.
        vertices: The input's, in the place and the unit of the skin.
        unit: The root of the input's area.
    """

    skin: Skin
    paths: csr_array
    basis: FloatArray
    spread: csr_array
    nearest: Indices
    relief: FloatArray
    vertices: FloatArray
    unit: float

    def __len__(self) -> int:
        return len(self.basis)

    def distances(self, sources: Indices) -> FloatArray:
        return np.asarray(dijkstra(self.paths, indices=sources)).reshape(-1, len(self))

    def sample(self, count: int) -> Sample:
        if count >= len(self):
            return Sample(points=(own := np.arange(len(self))), areas=self.skin.areas, cells=own)
        sites, cells = map(np.array, _core.surface_cells(self.skin.points, self.skin.edges, count))
        areas = np.bincount(cells, self.skin.areas).astype(np.float64)
        return Sample(points=sites, areas=areas, cells=cells)


def surface_of(vertices: FloatArray, faces: Indices, *, counts_turns: bool) -> Surface | None:
    """None if the vertices, of which each has three coordinates, make no surface.

    Args:
        counts_turns: Whether a step is longer where the normal turns. That gives thin limbs
            eigenfunctions around them, without which they can twist. A cloud has no normals.
    """
    if not (extent := np.ptp(vertices, axis=0).max()):
        return None
    vertices = (vertices - vertices.mean(axis=0)) / extent
    if (found := repaired(vertices, faces)) is None:
        return None
    skin, nearest = found
    nearest = _with_debris(skin, nearest, vertices, faces)
    rows = np.flatnonzero(nearest >= 0)
    while len(skin.faces) and len(skin.points) < _FEWEST:
        skin = _subdivided(skin)
    spread = csr_array((np.ones(len(rows)), (rows, nearest[rows])), (len(nearest), len(skin.areas)))
    if len(skin.points) > _MOST:
        skin, cells = _reduced(skin)
        nearest = np.where(nearest < 0, -1, cells[nearest])
        spread = _interpolation(skin, vertices, nearest)
    unit = float(np.sqrt(skin.areas.sum()))
    areas = np.maximum(skin.areas / unit**2, 1e-3 / len(skin.areas))
    skin = replace(skin, points=skin.points / unit, areas=areas)
    laplacian, plain = _laplacian(skin, skin.points)
    normals = np.zeros_like(skin.points)
    np.add.at(normals, skin.faces, face_vectors(skin.points, skin.faces)[:, None])
    normals = _smoothed(normals / areas[:, None], areas, laplacian, _NORMAL_REACH)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
    relief = np.column_stack([_relief(skin, normals, laplacian, own) for own in _RELIEF_REACHES])
    if counts_turns:
        laplacian, widened = _laplacian(skin, np.hstack([skin.points, _TURN * normals]))
        areas = areas + (widened - plain).clip(0)
        skin = replace(skin, areas=areas / areas.sum())
    return Surface(
        skin=skin,
        paths=_paths(skin),
        basis=_eigenfunctions(laplacian, skin.areas),
        relief=relief,
        vertices=vertices / unit,
        spread=spread,
        nearest=nearest,
        unit=unit * extent,
    )


def _with_debris(skin: Skin, nearest: Indices, vertices: FloatArray, faces: Indices) -> Indices:
    """A vertex of a small piece that lies on the skin, such as an eye, follows the skin."""
    is_lost = nearest < 0
    if len(faces):
        is_lost &= np.bincount(faces.ravel(), minlength=len(vertices)) > 0
    if is_lost.any():
        gaps, near = KDTree(skin.points).query(vertices[is_lost])
        nearest[is_lost] = np.where(gaps < 0.03 * np.sqrt(skin.areas.sum()), near, -1)
    return nearest


def _symmetric(ends: Indices, values: FloatArray, size: int) -> csr_array:
    half = coo_array((values, tuple(ends.T.astype(np.int32))), (size, size))
    return csr_array(half + half.T)


def _subdivided(skin: Skin) -> Skin:
    """Four triangles for each. The old points keep their numbers."""
    edges, middles = np.unique(np.sort(sides(skin.faces)), axis=0, return_inverse=True)
    corners = np.hstack([skin.faces, len(skin.points) + middles.reshape(-1, 3)])
    faces = corners[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)
    points = np.vstack([skin.points, skin.points[edges].mean(axis=1)])
    thirds = np.repeat(np.linalg.norm(face_vectors(points, faces), axis=1) / 3, 3)
    areas = np.bincount(faces.ravel(), thirds).astype(np.float64)
    return replace(skin, points=points, faces=faces, areas=areas)


def _reduced(skin: Skin) -> tuple[Skin, Indices]:
    """A point for each cell, and a face wherever three cells meet. With each point's cell."""
    edges = skin.edges
    sites, cells = map(np.array, _core.surface_cells(skin.points, edges, _REDUCED))
    faces = cells[skin.faces]
    faces = faces[np.diff(np.sort(faces, axis=1), axis=1).all(axis=1)]
    faces, size = faces[distinct_faces(faces)], len(sites)
    # Cells may touch without a face, as in a cloud, across a hole, or along a thin tail.
    touching, of_faces = distinct_edges(cells[edges]), distinct_edges(sides(faces))
    links = touching[~np.isin(touching @ [size, 1], of_faces @ [size, 1])]
    areas = np.bincount(cells, skin.areas).astype(np.float64)
    weights = skin.areas + 1e-9 * skin.areas.mean()
    means = csr_array(
        (weights / np.bincount(cells, weights)[cells], (cells, np.arange(len(cells))))
    )
    points = means @ skin.points
    shares = (areas[links].mean(axis=1) / (lengths_of(points, links) ** 2 + 1e-300)).clip(0, 1)
    reduced = replace(
        skin, points=points, faces=faces, links=links, strengths=shares / 2, areas=areas
    )
    return reduced, cells


def _interpolation(skin: Skin, vertices: FloatArray, cells: Indices) -> csr_array:
    """Each vertex takes a weighted mean over its own cell and those around it."""
    edges, size = skin.edges, len(skin.points)
    around = csr_array(_symmetric(edges, np.ones(len(edges)), size) + eye_array(size))
    near = around[cells].tocoo()
    squares = np.sum((vertices[near.row] - skin.points[near.col]) ** 2, axis=1)
    weights = np.exp(-np.minimum(2 * squares / np.median(lengths_of(skin.points, edges)) ** 2, 50))
    weights *= (cells[near.row] >= 0) / np.bincount(near.row, weights)[near.row]
    return csr_array((weights, (near.row, near.col)), near.shape)


def _paths(skin: Skin) -> csr_array:
    """Straight steps over one or two edges, which zigzag less than the edges alone."""
    edges, size = skin.edges, len(skin.points)
    joined = _symmetric(edges, np.ones(len(edges)), size)
    # Through a hub, such as the middle of a fan, there would be too many.
    passable = diags_array(1.0 * (np.diff(joined.indptr) <= 30))
    steps = distinct_edges(np.column_stack((joined + joined @ passable @ joined).nonzero()))
    return _symmetric(steps, lengths_of(skin.points, steps) + 1e-9, size)


def _laplacian(skin: Skin, places: FloatArray) -> tuple[csr_array, FloatArray]:
    """By cotangents, for the points at these places; and each point's share of the faces' area."""
    size, ends = len(places), sides(skin.faces)
    squares = lengths_of(places, ends).reshape(-1, 3) ** 2
    sums = squares.sum(axis=1, keepdims=True)
    areas = np.sqrt((sums**2 - 2 * np.sum(squares**2, axis=1, keepdims=True)).clip(0)) / 4
    # The small terms keep a sliver from locking the surface, and from cutting it.
    weights = _symmetric(
        ends, ((sums - 2 * squares) / (8 * areas + 1e-3 * sums + 1e-300)).ravel(), size
    )
    edges = skin.edges
    weights += _symmetric(skin.links, skin.strengths, size)
    weights += _symmetric(edges, np.full(len(edges), 1e-3), size)
    shares = np.bincount(skin.faces.ravel(), np.repeat(areas / 3, 3), size).astype(np.float64)
    return csr_array(diags_array(weights.sum(axis=1)) - weights), shares


def _solver(positive: csr_array) -> Callable[[FloatArray], FloatArray]:
    factors = splu(positive.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    return lambda values: np.asarray(factors.solve(values))


def _eigenfunctions(laplacian: csr_array, areas: FloatArray) -> FloatArray:
    size, scale = len(areas), diags_array(areas**-0.5)
    shifted = scale @ laplacian @ scale + eye_array(size)  # The second eigenvalue is about 10.
    count = min(_EIGENFUNCTIONS, max(size // _POINTS_PER_EIGENFUNCTION, 4))
    if size < _FEWEST:
        return np.asarray(scale @ eigh(shifted.toarray(), subset_by_index=[0, count - 1])[1])
    inverse = LinearOperator(shifted.shape, _solver(shifted), dtype=np.float64)
    start = np.random.default_rng(0).random(size)
    return np.asarray(scale @ eigsh(inverse, count, v0=start, tol=1e-4)[1][:, ::-1])


def _smoothed(
    values: FloatArray, areas: FloatArray, laplacian: csr_array, reach: float
) -> FloatArray:
    return _solver(csr_array(diags_array(areas) + reach**2 * laplacian))(areas[:, None] * values)


def _relief(skin: Skin, normals: FloatArray, laplacian: csr_array, reach: float) -> FloatArray:
    """From -1 in the deepest hollow to 1 on the sharpest ridge, and 0 if all is about as curved."""
    heights = np.sum(
        (skin.points - _smoothed(skin.points, skin.areas, laplacian, reach)) * normals, 1
    )
    order = np.argsort(heights)
    ranks = (2 * np.cumsum(skin.areas[order]) - 1)[np.argsort(order)]
    return np.asarray(ranks * min(1, 20 * np.std(heights) / reach))
