"""The nearest-neighbour graph of a cloud."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov._base.convert import FloatArray, as_integer
from gromov._base.edges import Edges

METRICS = ("euclidean", "cityblock", "chebyshev", "cosine", "correlation")
# Differences of coordinates: a few tenths of a second at most on one core.
_WORK_PER_BATCH = 10**8


def neighbor_edges(points: FloatArray, neighbors: Any, metric: str) -> Edges:
    """Edges of length 1 from each point to its nearest others, without direction.

    A point that has no cosine or no correlation is related to no other, and gets no edge.
    """
    if metric not in METRICS:
        raise ValueError(f"metric must be one of {', '.join(map(repr, METRICS))}, not {metric!r}")
    count = as_integer(neighbors, "neighbors", 1)
    if count >= len(points):
        raise ValueError(f"neighbors must be less than the {len(points)} points, not {count}")
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0]
        raise ValueError(f"points[{row}, {column}] is {points[row, column]}")
    # In an order of their own, so that the numbering does not choose among equally near points.
    order = _sorted_rows(points)
    if metric in ("cosine", "correlation"):
        order = order[_have_directions(points, metric)[order]]
        placed, metric = _directions(points[order], metric), "euclidean"
        count = min(count, len(order) - 1)
    else:  # The search multiplies points, which an offset or an extreme scale would spoil.
        placed = points[order] - points.min(axis=0)
        placed = np.ldexp(placed, -np.frexp(placed.max())[1])
    targets = order[_nearest_others(placed, count, metric)].ravel()
    sources = np.repeat(order, count)
    codes = np.sort(np.minimum(sources, targets) * len(points) + np.maximum(sources, targets))
    codes = codes[np.diff(codes, prepend=-1) > 0]  # np.unique would hash them, for seconds.
    ends = np.column_stack(np.divmod(codes, len(points))).astype(np.int32)
    return Edges(len(points), ends, np.ones(len(ends)), directed=False)


def _sorted_rows(points: FloatArray) -> NDArray[np.intp]:
    """As `np.lexsort` from the first column on, which Ctrl-C could not interrupt."""
    order = np.arange(len(points))
    for column in points.T[::-1]:
        order = order[np.argsort(column[order], kind="stable")]
    return order


def _nearest_others(points: FloatArray, count: int, metric: str) -> NDArray[np.intp]:
    """A row for each point. It asks in batches, since Ctrl-C is only noticed between them."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=count, metric=metric).fit(points)
    size, dimensions = points.shape
    # A tree spares most comparisons in few dimensions, and none in many.
    compared = min(size, count * 4**dimensions)
    batch = int(np.clip(_WORK_PER_BATCH // (compared * dimensions), 32, 8192))
    batches = np.split(points, range(batch, size, batch))
    # One thread for each batch. Threads that share one would choose among ties by their number.
    libraries = _threaded_libraries()
    openmp = libraries.select(user_api="openmp")
    threads = min((each["num_threads"] for each in openmp.info()), default=1)
    with (
        libraries.limit(limits=1),
        ThreadPoolExecutor(threads, initializer=partial(openmp.limit, limits=1)) as pool,
    ):
        found = np.vstack(
            [*pool.map(lambda rows: search.kneighbors(rows, count + 1, False), batches)]
        )
    is_itself = found == np.arange(size)[:, None]
    is_itself[:, 0] |= ~is_itself.any(axis=1)  # Its copies have crowded it out.
    return found[~is_itself].reshape(size, count)


@cache
def _threaded_libraries() -> Any:
    """Those that are loaded, which take milliseconds to find."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _have_directions(points: FloatArray, metric: str) -> NDArray[np.bool_]:
    is_flat = (points == (points[:, :1] if metric == "correlation" else 0)).all(axis=1)
    if np.count_nonzero(~is_flat) < 2:
        row = is_flat.argmax()
        raise ValueError(
            f"points[{row}] is {points[row, 0]:g} throughout, and no two points have a {metric}"
        )
    return ~is_flat


def _directions(points: FloatArray, metric: str) -> FloatArray:
    """Unit vectors, whose Euclidean distances are in the order of the metric's."""
    scaled = points / np.abs(points).max(axis=1, keepdims=True)
    if metric == "correlation":
        scaled -= scaled.mean(axis=1, keepdims=True)
    return scaled / np.linalg.norm(scaled, axis=1, keepdims=True)
