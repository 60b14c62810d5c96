"""Vertices, faces and lines as a graph whose edges have their true length."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gromov._base.convert import FloatArray
from gromov.io._messages import counted
from gromov.io._options import Options
from gromov.io._record import Record, distances_along


class Runs(NamedTuple):
    """Lists of vertex numbers from 0, joined end to end."""

    vertices: NDArray[np.int64]
    sizes: NDArray[np.int64]

    @classmethod
    def of(cls, lists: Sequence[Sequence[Any]]) -> "Runs":
        vertices = np.array([vertex for each in lists for vertex in each], dtype=np.int64)
        return cls(vertices, np.array([len(each) for each in lists], dtype=np.int64))

    def steps(self) -> NDArray[np.int64]:
        """Each vertex with the next of its list."""
        later = np.flatnonzero(self._places() > 0)
        return np.column_stack([self.vertices[later - 1], self.vertices[later]])

    def spokes(self) -> NDArray[np.int64]:
        """With the steps, these close each polygon and cut it into a fan of triangles."""
        places = self._places()
        later = np.flatnonzero(places > 1)
        return np.column_stack([self.vertices[later - places[later]], self.vertices[later]])

    def triangles(self) -> NDArray[np.int64]:
        """Those of each polygon's fan."""
        later = np.flatnonzero(self._places() > 1)
        return np.column_stack([self.spokes(), self.vertices[later - 1]])

    def _places(self) -> NDArray[np.int64]:
        starts = np.cumsum(self.sizes) - self.sizes
        return np.arange(len(self.vertices)) - np.repeat(starts, self.sizes)


def mesh_record(
    vertices: FloatArray,
    faces: Runs,
    lines: Runs | None = None,
    attributes: Mapping[str, NDArray[Any]] | None = None,
) -> Record:
    lines, attributes = lines or Runs.of([]), attributes or {}
    used = np.concatenate([faces.vertices, lines.vertices])
    if len(used) and not 0 <= used.min() <= used.max() < len(vertices):
        raise ValueError(
            f"a face or line names a vertex that is not among the {len(vertices)} vertices"
        )
    sides = np.vstack([faces.steps(), faces.spokes(), lines.steps()])
    if len(sides) == 0:
        return Record(len(vertices), points=vertices, node_attributes=dict(attributes))
    if len(faces.sizes) == 0:  # Lines are a network, in which a node may stand alone.
        used = np.concatenate([used, np.arange(len(vertices))])
    names, node_of = _merged(vertices, used)
    low, high = np.sort(node_of[sides], axis=1).T
    ends = np.column_stack(np.divmod(np.unique(low * len(names) + high), len(names)))
    record = Record(
        len(names),
        ends,
        vertices[names],
        node_names=names.tolist(),
        node_attributes={key: values[names] for key, values in attributes.items()},
        edge_attributes={"length": distances_along(vertices[names], ends)},
        defaults=Options(length="length"),
        keeps_points=True,
    )
    if len(faces.sizes):
        area = partial(_areas, vertices[names], node_of, faces)
        record.node_attributes.setdefault("area", area)
    if unused := int(np.sum(node_of < 0)):
        record.notes.append(f"left out {counted(unused, 'vertex', 'vertices')} in no face")
    if len(names) + unused < len(vertices):
        record.notes.append("merged vertices that coincide")
    return record


def _areas(points: FloatArray, node_of: NDArray[np.int64], faces: Runs) -> FloatArray:
    """A third of each triangle belongs to each of its corners."""
    triangles = node_of[faces.triangles()]
    a, b, c = points[triangles.T]
    thirds = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 6
    return np.bincount(triangles.ravel(), np.repeat(thirds, 3), len(points)).astype(np.float64)


def _merged(
    vertices: FloatArray, used: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The vertex that names each node, and each vertex's node or -1.

    Files repeat a vertex along seams of texture or shading, which would cut the surface there.
    """
    distinct = used[np.sort(np.unique(used, return_index=True)[1])]
    _, first, group = np.unique(vertices[distinct], axis=0, return_index=True, return_inverse=True)
    names = np.sort(distinct[first])
    node_of = np.full(len(vertices), -1, dtype=np.int64)
    node_of[distinct] = np.searchsorted(names, distinct[first])[group.ravel()]
    return names, node_of
