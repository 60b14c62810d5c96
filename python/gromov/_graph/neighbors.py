"""The nearest-neighbour graph of a cloud."""

from typing import Any

import numpy as np

from gromov._base.convert import FloatArray, as_integer
from gromov._base.edges import Edges

METRICS = ("euclidean", "cityblock", "chebyshev", "cosine", "correlation")


def neighbor_edges(points: FloatArray, neighbors: Any, metric: str) -> Edges:
    """Edges of length 1 from each point to its nearest others, without direction."""
    from sklearn.neighbors import NearestNeighbors

    if metric not in METRICS:
        raise ValueError(f"metric must be one of {', '.join(map(repr, METRICS))}, not {metric!r}")
    count = as_integer(neighbors, "neighbors", 1)
    if count >= len(points):
        raise ValueError(f"neighbors must be less than the {len(points)} points, not {count}")
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0]
        raise ValueError(f"points[{row}, {column}] is {points[row, column]}")
    # In an order of their own, so that the numbering does not choose among equally near points.
    order = np.lexsort(points.T[::-1])
    if metric in ("cosine", "correlation"):
        placed, metric = _directions(points, metric)[order], "euclidean"
    else:  # The search multiplies points, which an offset or an extreme scale would spoil.
        placed = points[order] - points.min(axis=0)
        placed = np.ldexp(placed, -np.frexp(placed.max())[1])
    search = NearestNeighbors(n_neighbors=count, metric=metric).fit(placed)
    targets = order[search.kneighbors(return_distance=False)].ravel()
    sources = np.repeat(order, count)
    codes = np.unique(np.minimum(sources, targets) * len(points) + np.maximum(sources, targets))
    ends = np.column_stack(np.divmod(codes, len(points))).astype(np.int32)
    return Edges(len(points), ends, np.ones(len(ends)), directed=False)


def _directions(points: FloatArray, metric: str) -> FloatArray:
    """Unit vectors, whose Euclidean distances are in the order of the metric's."""
    level = points[:, :1] if metric == "correlation" else 0
    if (is_flat := (points == level).all(axis=1)).any():
        row = is_flat.argmax()
        raise ValueError(
            f"points[{row}] is {points[row, 0]:g} throughout, so its {metric} with others is "
            "undefined; leave that point out"
        )
    scaled = points / np.abs(points).max(axis=1, keepdims=True)
    if metric == "correlation":
        scaled -= scaled.mean(axis=1, keepdims=True)
    return scaled / np.linalg.norm(scaled, axis=1, keepdims=True)
