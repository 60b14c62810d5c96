"""Vertices, faces and lines as a graph whose edges have their true length."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gromov._base.convert import FloatArray
from gromov.io._messages import counted
from gromov.io._options import Options
from gromov.io._record import Record, distances_along
from gromov.io.meshes.polygons import Runs, triangles_of

CHANNELS = ("red", "green", "blue")


def mesh_record(
    options: Options,
    vertices: FloatArray,
    faces: Runs,
    lines: Runs | None = None,
    attributes: Mapping[str, NDArray[Any]] | None = None,
) -> Record:
    """Node k is vertex k.

    Files repeat a vertex along seams of texture or shading. Its copies are joined by edges of
    length 0 and share one weight, so that a seam changes no result.
    """
    lines, size = lines or Runs.of([]), len(vertices)
    used = np.concatenate([faces.vertices, lines.vertices])
    if len(used) and not 0 <= used.min() <= used.max() < size:
        raise ValueError(f"a face or line names a vertex that is not among the {size} vertices")
    record = Record(size, points=vertices, node_attributes=dict(attributes or {}))
    triangles = triangles_of(faces, vertices)
    inner = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    sides = np.vstack([faces.steps(), inner, lines.steps()])
    if len(sides) == 0:
        return record
    for vertex in np.flatnonzero(~np.isfinite(vertices).all(axis=1))[:1]:
        raise ValueError(f"vertex {vertex}, counted from 0, has a NaN or infinite coordinate")
    first = first_copies(vertices)
    low, high = np.sort(_across_seams(sides, first, options), axis=1).T
    record.ends = np.column_stack(np.divmod(np.unique((low * size + high)[low < high]), size))
    record.edge_attributes = {"length": distances_along(vertices, record.ends)}
    record.defaults, record.keeps_points = Options(length="length"), True
    record.faces = triangles

    copies = np.bincount(first)[first]
    # Lines are a network, in which a node may stand alone.
    counts = np.isin(first, first[used]) | (len(faces.sizes) == 0)
    if len(faces.sizes):
        record.node_attributes.setdefault(
            "area", lambda: _areas(vertices, first[triangles])[first] / copies
        )
    if len(faces.sizes) and len(lines.sizes) == 0:  # A line has no area.
        record.extents = (
            _areas(vertices / abs(vertices).max(initial=1e-300), first[triangles])[first] / copies
        )
    if unused := int(np.sum(~counts)):
        record.notes.append(f"no weight for {counted(unused, 'vertex', 'vertices')} in no face")
    if copies.max() > 1:
        record.notes.append("joined vertices that coincide")
    if record.notes:
        record.weights = counts / copies
    return record


def first_copies(vertices: FloatArray) -> NDArray[np.intp]:
    """For each vertex, the first that lies at the same place."""
    _, first, group = np.unique(vertices, axis=0, return_index=True, return_inverse=True)
    return first[group.ravel()]


def _across_seams(
    sides: NDArray[np.int64], first: NDArray[np.intp], options: Options
) -> NDArray[np.int64]:
    size = len(first)
    if options.structure != "adjacency":
        return np.vstack([sides, np.column_stack([first, np.arange(size)])])
    # A length of 0 is no edge there, so each copy gets the edges of all.
    places = csr_array((np.ones(size), (np.arange(size), first)), (size, size))
    joined = csr_array((np.ones(len(sides)), tuple(first[sides].T)), (size, size))
    return np.column_stack((places @ joined @ places.T).nonzero()).astype(np.int64)


def _areas(points: FloatArray, triangles: NDArray[np.intp]) -> FloatArray:
    """A third of each triangle belongs to each of its corners."""
    a, b, c = points[triangles.T]
    u, v = b - a, c - a
    wedge = u[:, :, None] * v[:, None, :] - v[:, :, None] * u[:, None, :]  # In any dimension.
    thirds = np.sqrt(np.sum(wedge**2, axis=(1, 2)) / 2) / 6
    return np.bincount(triangles.ravel(), np.repeat(thirds, 3), len(points)).astype(np.float64)
