"""Pictures of plans and of the distances within a dataset."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from gromov._base.convert import FloatArray, as_matrix
from gromov._graph.graph import Graph
from gromov.plot._layout import classical_scaling
from gromov.plot._style import add_legend, axes_or_new, category_colours, literal

_MOST_NAMES = 40
_MOST_PIXELS = 1000


def plan(result: Any, g: Graph | None = None, h: Graph | None = None, *, ax: Any = None) -> Any:
    """A plan, or the plan of a result, as a heat map. The graphs give it their names."""
    masses = as_plan(result, g, h)
    ax = axes_or_new(ax, (6.5, 5.5))
    rows, columns = masses.shape
    pixels = np.minimum(masses.shape, _MOST_PIXELS)
    limits = [(0, rows), (0, columns)]
    image = np.histogram2d(masses.row, masses.col, pixels, limits, weights=masses.data)[0]
    extent = (-0.5, columns - 0.5, rows - 0.5, -0.5)
    drawn = ax.imshow(image, cmap="Blues", vmin=0, aspect="auto", extent=extent)
    ax.figure.colorbar(drawn, ax=ax, label="mass")
    for axis, graph in [(ax.yaxis, g), (ax.xaxis, h)]:
        if graph is not None:
            axis.set_label_text(literal(graph.name or ""))
            _name_ticks(axis, range(len(graph)), graph.node_names)
    return ax


def distance_matrix(
    distances: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    ax: Any = None,
) -> Any:
    """A square matrix as a heat map, ordered by `groups` and then so that like graphs adjoin."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    matrix = _as_distances(distances, groups, names)
    ax = axes_or_new(ax, (7, 6))
    pairs = matrix[np.triu_indices(len(matrix), 1)]
    order = leaves_list(linkage(pairs, "average")) if pairs.size else np.arange(1)
    if groups is not None:
        values = np.asarray(groups)
        kinds, kind_of, sizes = np.unique(
            values.astype(str) if values.dtype == object else values,
            return_inverse=True,
            return_counts=True,
        )
        order = order[np.argsort(kind_of[order], kind="stable")]
    ax.figure.colorbar(ax.imshow(matrix[np.ix_(order, order)], vmin=0), ax=ax, label="distance")
    if groups is not None and len(kinds) <= _MOST_NAMES:
        for border in np.cumsum(sizes)[:-1] - 0.5:
            ax.axhline(border, color="white", linewidth=1)
            ax.axvline(border, color="white", linewidth=1)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks([])
        if groups is not None:
            _name_ticks(axis, np.cumsum(sizes) - sizes / 2 - 0.5, kinds)
        if names is not None and (groups is None or axis is ax.yaxis):
            _name_ticks(axis, range(len(order)), [names[int(k)] for k in order])
    return ax


def distance_map(
    distances: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    ax: Any = None,
) -> Any:
    """Each graph as a point, placed by classical multidimensional scaling of the distances.

    `groups` gives the colours: classes get a legend, and real values a colour bar.
    """
    positions = classical_scaling(_as_distances(distances, groups, names))
    ax = axes_or_new(ax, (7, 5.5))
    style = {"s": min(45, 8000 / len(positions) + 3), "alpha": 0.85, "linewidths": 0}
    if groups is None:
        ax.scatter(*positions.T, **style)
    elif are_real_values(groups):
        ax.figure.colorbar(ax.scatter(*positions.T, c=groups, **style), ax=ax)
    else:
        categories = np.asarray(groups).tolist()
        colour_of = category_colours(categories)
        ax.scatter(*positions.T, c=[colour_of[category] for category in categories], **style)
        add_legend(ax, colour_of)
    if names is not None and len(names) <= _MOST_NAMES:
        for name, place in zip(names, positions, strict=True):
            ax.annotate(literal(name), place, (4, 4), textcoords="offset points", fontsize="small")
    ax.set_aspect("equal", adjustable="datalim")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def are_real_values(groups: ArrayLike) -> bool:
    values: NDArray[Any] = np.asarray(groups)
    return values.dtype.kind == "f" and bool(np.any(values % 1))


def as_plan(result: Any, g: Graph | None, h: Graph | None) -> scipy.sparse.coo_array:
    masses = getattr(result, "plan", result)
    masses = scipy.sparse.coo_array(
        masses if scipy.sparse.issparse(masses) else as_matrix(masses, "result")
    )
    for name, graph, size in zip("gh", (g, h), masses.shape, strict=True):
        if graph is not None and len(graph) != size:
            raise ValueError(
                f"the plan has shape {masses.shape}, but {name} has {len(graph)} nodes"
            )
    if not (masses.data.sum() > 0 and masses.data.min() >= 0):
        raise ValueError("the plan must hold some mass, and none that is negative or NaN")
    return masses


def _as_distances(distances: Any, groups: Any, names: Any) -> FloatArray:
    matrix = as_matrix(getattr(distances, "distance", distances), "distances")
    if matrix.shape[0] != matrix.shape[1] or matrix.size == 0:
        raise ValueError(f"distances must be square and not empty, but has shape {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise ValueError("distances must be finite")
    for name, values in [("groups", groups), ("names", names)]:
        if values is not None and np.shape(values) != (len(matrix),):
            raise ValueError(f"{name} has shape {np.shape(values)} for {len(matrix)} graphs")
    return matrix


def _name_ticks(axis: Any, places: Any, names: Any) -> None:
    if len(names) <= _MOST_NAMES:
        texts = [literal(name) for name in names]
        is_crowded = axis.axis_name == "x" and sum(map(len, texts)) > 45
        axis.set_ticks(places, texts, fontsize="small", rotation=90 if is_crowded else 0)
