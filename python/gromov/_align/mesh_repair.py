"""Makes one connected surface, wound one way, of what a scan gives."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import KDTree

from gromov._base.convert import FloatArray
from gromov.io.meshes.record import first_copies

Indices = NDArray[np.intp]

# Of a point in a cloud.
_NEIGHBOURS = 10
# A piece with less than this share of the area is debris. One that stands apart needs the second.
_DEBRIS, _LEAST_APART = 1e-3, 0.02
# In units of the root of the area: the widest hole that is spanned, and what counts as apart.
_WIDEST_HOLE, _APART = 0.15, 0.05
_MOST_RIM_EDGES = 3000
# The volume tells the outside where the normals cancel this far. A hemisphere has one half.
_CLOSED = 0.7


@dataclass(frozen=True, eq=False, kw_only=True)
class Skin:
    """
    Attributes:
        faces: Triangles, which a cloud lacks.
        links: Pairs of points that are joined besides, as across a hole.
        strengths: Of each link: the width that it stands for, over its length.
        areas: The area that belongs to each point.
        is_oriented: Whether the winding of the faces tells the outside.
    """

    points: FloatArray
    faces: Indices
    links: Indices
    strengths: FloatArray
    areas: FloatArray
    is_oriented: bool

    @property
    def edges(self) -> Indices:
        return distinct_edges(np.vstack([sides(self.faces), self.links]))


def repaired(points: FloatArray, faces: Indices) -> tuple[Skin, Indices] | None:
    """The skin, and for each vertex its point in that or -1. None if there is no surface."""
    place = first_copies(points)
    skin = None
    if len(faces):
        place = _welded(points, _proper(place[faces]))[place]
        skin = _of_faces(points, _proper(place[faces]))
    if skin is None:  # No faces, or only scattered ones.
        skin = _of_cloud(points, np.unique(place[faces] if len(faces) else place))
    if skin is None:
        return None
    skin, numbers = _connected(skin)
    return skin, numbers[place]


def sides(faces: Indices) -> Indices:
    """Rows 3k to 3k + 2 run round face k."""
    return faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def distinct_edges(ends: Indices) -> Indices:
    keys = np.unique(_keys(ends[ends[:, 0] != ends[:, 1]]))
    return np.column_stack(np.divmod(keys, 1 << 32)).astype(np.intp)


def face_vectors(points: FloatArray, faces: Indices) -> FloatArray:
    """Each face's normal, times its area."""
    a, b, c = points[faces.T]
    return np.asarray(np.cross(b - a, c - a) / 2, np.float64)


def lengths_of(points: FloatArray, ends: Indices) -> FloatArray:
    return np.asarray(np.linalg.norm(points[ends[:, 0]] - points[ends[:, 1]], axis=1))


def distinct_faces(faces: Indices) -> Indices:
    """The positions of the faces with three corners, but of none that repeats another."""
    corners = np.sort(faces, axis=1)
    order = np.lexsort(corners.T)
    is_new = np.diff(corners[order], axis=0, prepend=-1).any(axis=1)
    return np.sort(order[is_new & np.diff(corners[order], axis=1).all(axis=1)])


def _proper(faces: Indices) -> Indices:
    return faces[distinct_faces(faces)]


def _keys(ends: Indices) -> NDArray[np.int64]:
    first, second = ends.astype(np.int64).T
    return np.asarray(np.minimum(first, second) << 32 | np.maximum(first, second))


def _groups(ends: Indices, size: int) -> Indices:
    graph = coo_array((np.ones(len(ends), bool), tuple(ends.T)), (size, size))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)


def _shared_sides(faces: Indices) -> tuple[Indices, Indices]:
    """Among the `sides`: the pairs that are all there are of one edge, and those that are alone."""
    keys = _keys(sides(faces))
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts = np.diff(starts, append=len(keys))
    return order[starts[counts == 2, None] + np.arange(2)], order[starts[counts == 1]]


def _welded(points: FloatArray, faces: Indices) -> Indices:
    """For each vertex, the one that stands for it. Rims that all but touch are a seam."""
    rim = sides(faces)[_shared_sides(faces)[1]]
    if not len(rim):
        return np.arange(len(points))
    reach, ends = np.full(len(points), np.inf), np.unique(rim)
    np.minimum.at(reach, rim.ravel(), np.repeat(lengths_of(points, rim), 2) / 4)
    gaps, near = KDTree(points[ends]).query(points[ends], min(6, len(ends)))
    rows, columns = np.nonzero(gaps < np.minimum(reach[ends, None], reach[ends[near]]))
    groups = _groups(ends[np.column_stack([rows, near[rows, columns]])], len(points))
    return np.unique(groups, return_index=True)[1][groups]


def _agreed(ends: Indices, votes: FloatArray, size: int) -> tuple[NDArray[np.bool_], Indices]:
    """Which items to turn over, and their groups. A positive vote says that its two items agree.

    Only a tree of the strongest votes counts, so that a twisted band still gets an answer.
    """
    pairs = np.sort(ends, axis=1).astype(np.int32)  # The graphs of SciPy 1.14 take no other type.
    summed = coo_array((votes, tuple(pairs.T)), (size, size)).tocsr()
    u, v = minimum_spanning_tree(-abs(summed)).nonzero()
    differ = size * (summed[np.minimum(u, v), np.maximum(u, v)] < 0) if len(u) else 0
    both = np.column_stack([np.r_[u, u + size], np.r_[v + differ, v + size - differ]])
    own, turned = _groups(both, 2 * size).reshape(2, size)
    return own > turned, np.unique(np.minimum(own, turned), return_inverse=True)[1]


def _of_faces(points: FloatArray, faces: Indices) -> Skin | None:
    sizes = np.linalg.norm(face_vectors(points, faces), axis=1)
    pieces = _groups(sides(faces), len(points))[faces[:, 0]]
    is_kept = np.bincount(pieces, sizes)[pieces] > _DEBRIS * sizes.sum()
    if sizes[is_kept].sum() <= sizes.sum() / 2:
        return None
    faces, sizes = faces[is_kept], sizes[is_kept]
    pairs, alone = _shared_sides(faces)
    links, widths, facing = _across_holes(points, faces, alone, _WIDEST_HOLE * sizes.sum() ** 0.5)
    spans = lengths_of(points, links)
    # Faces that are wound alike run along a shared edge, or along two rims, in opposite directions.
    ends = sides(faces)
    runs = np.diff(points[ends[facing]], axis=2)[:, :, 0]
    is_turned, patches = _agreed(
        pairs // 3, np.where(ends[pairs[:, 0], 0] == ends[pairs[:, 1], 1], 1.0, -1), len(faces)
    )
    votes = -np.sum(runs[:, 0] * runs[:, 1], axis=1) * np.prod(1 - 2 * is_turned[facing // 3], 1)
    more, groups = _agreed(patches[facing // 3], votes, patches.max() + 1)
    is_turned, is_oriented = _outwards(points, faces, is_turned ^ more[patches], groups[patches])
    areas = np.bincount(faces.ravel(), np.repeat(sizes / 3, 3), len(points))
    # A hole is spanned from both sides, and each link has two ends.
    areas += np.bincount(links.ravel(), np.repeat(widths * spans / 5, 2), len(points))
    return Skin(
        points=points,
        faces=np.where(is_turned[:, None], faces[:, ::-1], faces),
        links=links,
        strengths=widths / np.maximum(2 * spans, widths / 2),
        areas=np.asarray(areas, np.float64),
        is_oriented=is_oriented,
    )


def _across_holes(
    points: FloatArray, faces: Indices, rim: Indices, widest: float
) -> tuple[Indices, FloatArray, Indices]:
    """Joins each side on a rim to the nearest that faces it: the links, their widths, the sides."""
    stride = len(rim) // _MOST_RIM_EDGES + 1
    rim = rim[::stride]
    ends, centres = sides(faces)[rim], points[faces[rim // 3]].mean(axis=1)
    along, out = points[ends[:, 1]] - points[ends[:, 0]], points[ends[:, 0]] - centres
    widths = np.linalg.norm(along, axis=1)
    out -= along * (np.sum(out * along, axis=1) / widths**2)[:, None]
    out /= np.linalg.norm(out, axis=1, keepdims=True) + 1e-300
    near = KDTree(centres).query_pairs(widest, output_type="ndarray")
    steps = centres[near[:, 1]] - centres[near[:, 0]]
    gaps = np.linalg.norm(steps, axis=1)
    ahead = np.minimum(np.sum(steps * out[near[:, 0]], 1), -np.sum(steps * out[near[:, 1]], 1))
    near = near[(kept := np.flatnonzero(ahead > 0.6 * gaps))[np.argsort(gaps[kept])]]
    own, first = np.unique(near, return_index=True)
    other = near.ravel()[first ^ 1]
    gaps = np.linalg.norm(points[ends[other]] - points[ends[own, :1]], axis=2)
    links = np.column_stack([ends[own, 0], ends[other, gaps.argmin(axis=1)]])
    return links, widths[own] * stride, rim[np.column_stack([own, other])]


def _outwards(
    points: FloatArray, faces: Indices, is_turned: NDArray[np.bool_], groups: Indices
) -> tuple[NDArray[np.bool_], bool]:
    """A group that encloses a volume faces away from it. Any other follows most of its faces."""

    def summed(values: FloatArray) -> FloatArray:
        return np.column_stack([np.bincount(groups, column) for column in np.atleast_2d(values.T)])

    signs = 1 - 2.0 * is_turned
    vectors, centres = face_vectors(points, faces) * signs[:, None], points[faces].mean(axis=1)
    sizes = np.linalg.norm(vectors, axis=1)
    areas = summed(sizes) + 1e-300
    offsets = centres - (summed(centres * sizes[:, None]) / areas)[groups]
    volumes, votes = (summed(np.column_stack([np.sum(offsets * vectors, 1), signs * sizes]))).T
    areas = areas.ravel()
    is_closed = np.linalg.norm(summed(vectors), axis=1) < (1 - _CLOSED) * areas
    is_closed &= abs(volumes) > 0.01 * areas**1.5
    is_clear = is_closed | (abs(votes) > areas / 2)
    is_inside_out = np.where(is_closed, volumes, votes) < 0
    return is_turned ^ is_inside_out[groups], bool(areas[is_clear].sum() > areas.sum() / 2)


def _of_cloud(points: FloatArray, used: Indices) -> Skin | None:
    """On a surface, equal links to the nearest points suit every density."""
    if len(used) <= _NEIGHBOURS:
        return None
    gaps, near = KDTree(points[used]).query(points[used], _NEIGHBOURS + 1)
    # A stray point is far from points that are close to each other.
    reach = gaps[:, -1]
    is_kept = reach < 3 * np.median(reach[near[:, 1:]], axis=1)
    rows, columns = np.nonzero(is_kept[:, None] & is_kept[near])
    links = distinct_edges(used[np.column_stack([rows, near[rows, columns]])])
    areas = np.zeros(len(points))
    areas[used] = is_kept * np.pi * np.median(reach[near], axis=1) ** 2 / _NEIGHBOURS
    return Skin(
        points=points,
        faces=np.empty((0, 3), np.intp),
        links=links,
        strengths=np.full(len(links), 0.4),
        areas=areas,
        is_oriented=False,
    )


def _connected(skin: Skin) -> tuple[Skin, Indices]:
    """Joins the pieces where they come closest, the nearest first. With each point's new number."""
    points, total, edges = skin.points, skin.areas.sum(), skin.edges
    pieces = _groups(edges, len(points))
    shares = np.bincount(pieces, skin.areas) / total
    is_in, spacing = pieces == shares.argmax(), np.median(lengths_of(points, edges))
    rest = np.flatnonzero(~is_in & (shares[pieces] > _DEBRIS))
    gaps, near = np.full(len(rest), np.inf), np.zeros(len(rest), np.intp)
    bridges, added = [skin.links], np.flatnonzero(is_in)
    while len(rest):
        if len(added):
            new, which = KDTree(points[added]).query(points[rest])
            gaps, near = np.minimum(gaps, new), np.where(new < gaps, added[which], near)
        piece = pieces[rest[gaps.argmin()]]
        own, added = pieces[rest] == piece, rest[:0]
        if shares[piece] > _LEAST_APART or gaps.min() < _APART * total**0.5:
            touching, added = own & (gaps <= gaps.min() + spacing), rest[own]
            bridges.append(np.column_stack([rest[touching], near[touching]]))
            is_in[added] = True
        rest, gaps, near = rest[~own], gaps[~own], near[~own]
    links, numbers = np.vstack(bridges), np.where(is_in, np.cumsum(is_in) - 1, -1)
    strengths = np.r_[skin.strengths, np.ones(len(links) - len(skin.links))]
    joined = replace(
        skin,
        points=points[is_in],
        faces=numbers[skin.faces[is_in[skin.faces[:, 0]]]],
        links=numbers[links[is_in[links[:, 0]]]],
        strengths=strengths[is_in[links[:, 0]]],
        areas=skin.areas[is_in],
    )
    return joined, numbers
