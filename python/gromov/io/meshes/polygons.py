"""Cuts the faces of a mesh into triangles that lie inside them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gromov._base.convert import FloatArray

# The time for a concave face grows with the square of this.
MOST_CONCAVE_CORNERS = 10_000
_ROUNDING = 1e-12


class Runs(NamedTuple):
    """Lists of vertex numbers from 0, joined end to end."""

    vertices: NDArray[np.int64]
    sizes: NDArray[np.int64]

    @classmethod
    def of(cls, lists: Sequence[Sequence[Any]]) -> "Runs":
        vertices = np.array([vertex for each in lists for vertex in each], dtype=np.int64)
        return cls(vertices, np.array([len(each) for each in lists], dtype=np.int64))

    def starts(self) -> NDArray[np.int64]:
        return np.cumsum(self.sizes) - self.sizes

    def after(self, skipped: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The places in `vertices` of all but the first few of each list, and their lists."""
        owners = np.repeat(np.arange(len(self.sizes)), self.sizes)
        later = np.flatnonzero(np.arange(len(owners)) - self.starts()[owners] >= skipped)
        return later, owners[later]

    def steps(self) -> NDArray[np.int64]:
        """Each vertex with the next of its list."""
        later, _ = self.after(1)
        return np.column_stack([self.vertices[later - 1], self.vertices[later]])


@np.errstate(all="ignore")  # Graph refuses points that are not finite.
def triangles_of(faces: Runs, points: FloatArray) -> NDArray[np.int64]:
    """The fan from each face's first corner, unless that leaves the face."""
    (later, owners), starts = faces.after(2), faces.starts()
    fans = faces.vertices[np.column_stack([starts[owners], later - 1, later])]
    if points.shape[1] not in (2, 3) or faces.sizes.max(initial=0) <= 3:
        return fans
    points = np.pad(points, [(0, 0), (0, 3 - points.shape[1])])
    a, b, c = points[fans.T]
    own, normals = np.cross(b - a, c - a), np.zeros((len(starts), 3))
    np.add.at(normals, owners, own)
    is_folded = np.sum(own * normals[owners], 1) < -_ROUNDING * np.sum(normals**2, 1)[owners]
    concave = np.unique(owners[is_folded])
    if (most := faces.sizes[concave].max(initial=0)) > MOST_CONCAVE_CORNERS:
        raise ValueError(
            f"a concave face has {most} corners, and the limit is {MOST_CONCAVE_CORNERS}"
        )
    # A face of four corners has only one other diagonal.
    fours = faces.vertices[starts[concave[faces.sizes[concave] == 4], None] + np.arange(4)]
    parts = [fans[~np.isin(owners, concave)], fours[:, [1, 2, 3]], fours[:, [1, 3, 0]]]
    for face in concave[faces.sizes[concave] > 4]:
        corners = faces.vertices[starts[face] :][: faces.sizes[face]]
        parts.append(corners[_ears(_flattened(points[corners], normals[face]))])
    return np.vstack(parts)


def _flattened(points: FloatArray, normal: FloatArray) -> NDArray[np.complex128]:
    """Seen along the axis nearest to the normal, from the side where they run anticlockwise."""
    axis = int(np.abs(normal).argmax())
    return points[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * points[:, (axis + 2) % 3]


def _ears(corners: NDArray[np.complex128]) -> NDArray[np.int64]:
    """Cuts off one corner after another whose triangle holds no other, the shortest cut first."""
    size = len(corners)
    before, after = np.roll(np.arange(size), 1), np.roll(np.arange(size), -1)
    is_left, never = np.ones(size, dtype=bool), np.finfo(np.float64).max

    def cut(k: int) -> float:
        a, b, c = corners[[before[k], k, after[k]]]
        if ((c - a) * (b - a).conjugate()).imag < 0:
            return float(never)
        inside = corners[is_left]
        for start, end in ((c, a), (a, b), (b, c)):
            side = ((inside - start) * (end - start).conjugate()).imag
            # A face reaches its holes by a bridge, and so passes some corners twice.
            inside = inside[(side >= -_ROUNDING * abs(end - start) ** 2) & (inside != start)]
        return float(never if len(inside) else abs(c - a))

    cuts, triangles = np.array([*map(cut, range(size))]), []
    for _ in range(size - 2):
        k = int(cuts.argmin())  # A face that crosses itself may have no such corner; then any.
        a, c = before[k], after[k]
        triangles.append((a, k, c))
        after[a], before[c], is_left[k], cuts[k] = c, a, False, np.inf
        cuts[a], cuts[c] = cut(a), cut(c)
    return np.array(triangles)
