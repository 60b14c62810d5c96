"""Pictures that draw graphs."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import scipy.sparse

from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph, native_graph, native_graphs
from gromov.plot._layout import has_own_plane, layout, lines_of, turned_towards
from gromov.plot._matrices import as_plan
from gromov.plot._style import add_legend, axes_or_new, category_colours, literal, matplotlib

_MOST_INPUTS = 12
_GAP = 2.5


def matching(g: Graph, h: Graph, result: Any, *, ax: Any = None) -> Any:
    """Two graphs side by side, with a line wherever `result` joins two nodes.

    `result` is what `match` or a distance function returned for g and h, or a plan. A line's width
    shows its mass, and an unmatched node is hollow. Colours show the features or the labels or,
    without either, which part of g each node belongs to.
    """
    native_graph(g, "g")
    native_graph(h, "h")
    plan = _plan_of_pairs(g, h, result.pairs) if hasattr(result, "pairs") else as_plan(result, g, h)
    ax = axes_or_new(ax, (9, 4.2))
    # Upright, so that the lines run across the graphs and not along them.
    left = layout(g) if has_own_plane(g) else layout(g)[:, ::-1]
    right = turned_towards(layout(h), left, plan)
    right = right + np.array([_GAP, 0])
    colours = _node_colours(ax, [g, h])
    if all(graph.labels is None and graph.features is None for graph in (g, h)):
        colours = _carried_colours(left[:, 1], plan)
    share = plan.data / plan.data.max()
    ax.add_collection(
        matplotlib("collections").LineCollection(
            _arcs(left[plan.row], right[plan.col]),
            colors=colours[0][plan.row],
            linewidths=share * min(1.4, 60 / math.sqrt(len(g) * len(h)) + 0.2),
            alpha=0.35,
            zorder=0,
        )
    )
    top = max(left[:, 1].max(), right[:, 1].max()) + 0.15
    sides = zip((g, h), (left, right), colours, (plan.row, plan.col), strict=True)
    for graph, positions, colour, joined in sides:
        _draw(ax, graph, positions, colour, 1, hollow=~np.isin(range(len(graph)), joined))
        _add_title(ax, graph.name or "", positions[:, 0].mean(), top)
    return _finish(ax)


def barycenter(centre: Graph, graphs: Iterable[Graph], *, ax: Any = None) -> Any:
    """A barycenter, large, beside the graphs it averages: the first 12, on one colour scale."""
    inputs = list(graphs)
    native_graph(centre, "centre")
    if not native_graphs(inputs, "graphs"):
        raise ValueError("graphs is empty")
    shown = inputs[:_MOST_INPUTS]
    rows = max(1, round(math.sqrt(len(shown) * 0.75)))
    columns = math.ceil(len(shown) / rows)
    ax = axes_or_new(ax, (10, 4.8))
    *colours, own_colours = _node_colours(ax, [*shown, centre])
    for k, (graph, colour) in enumerate(zip(shown, colours, strict=True)):
        place = _GAP * np.array([k % columns, -(k // columns)])
        _draw(ax, graph, layout(graph) + place, colour, 0.7 / rows)
    radius, middle = max(1.3, rows * 1.1), -_GAP * (rows - 1) / 2
    across = _GAP * columns - 0.5 + radius
    _draw(ax, centre, radius * layout(centre) + np.array([across, middle]), own_colours, 1)
    top = max(1.0, middle + radius) + 0.25
    count = f"{len(shown)} of {len(inputs)}" if len(shown) < len(inputs) else len(inputs)
    _add_title(ax, f"inputs ({count})", _GAP * (columns - 1) / 2, top)
    _add_title(ax, "barycenter", across, top)
    return _finish(ax)


def _plan_of_pairs(g: Graph, h: Graph, pairs: Sequence[Any]) -> scipy.sparse.coo_array:
    in_g, in_h = ({name: k for k, name in enumerate(graph.node_names)} for graph in (g, h))
    try:
        ends = [in_g[a] for a, _ in pairs], [in_h[b] for _, b in pairs]
    except KeyError as error:
        raise ValueError(f"result is not of g and h: it names the node {error}") from None
    return scipy.sparse.coo_array((np.ones(len(pairs)), ends), shape=(len(g), len(h)))


def _arcs(starts: FloatArray, ends: FloatArray) -> FloatArray:
    """Lines that bow away from the middle, so that they do not look like edges."""
    t = np.linspace(0, 1, 24)[None, :, None]
    lines = (1 - t) * starts[:, None] + t * ends[:, None]
    height = (starts[:, 1] + ends[:, 1]) / 2
    lines[:, :, 1] += (t * (1 - t))[:, :, 0] * (height - height.mean())[:, None] / 2
    return lines


def _node_colours(ax: Any, graphs: Sequence[Graph]) -> list[FloatArray]:
    """RGBA rows for each graph, on one scale: by features, or else by the first labels."""
    features = [graph.features for graph in graphs if graph.features is not None]
    labels = [graph.labels for graph in graphs if graph.labels is not None]
    if len(features) == len(graphs) and len({values.shape[1] for values in features}) == 1:
        centred = np.vstack(features) - np.vstack(features).mean(axis=0)
        axis = np.linalg.svd(centred, full_matrices=False)[2][0]
        values = centred @ axis * np.sign(axis[np.abs(axis).argmax()])
        colours = matplotlib("cm").ScalarMappable(cmap="viridis").to_rgba(values)
    elif len(labels) == len(graphs):
        categories = [c for rows in labels for c in rows.reshape(len(rows), -1)[:, 0].tolist()]
        colour_of = category_colours(categories)
        add_legend(ax, colour_of)
        colours = np.array([colour_of[category] for category in categories])
    else:
        colours = np.tile(matplotlib("colors").to_rgba("tab:blue"), (sum(map(len, graphs)), 1))
    return np.split(colours, np.cumsum([len(graph) for graph in graphs])[:-1])


def _carried_colours(values: FloatArray, plan: scipy.sparse.coo_array) -> list[FloatArray]:
    """The first graph by `values`, and the second by the mean value that the plan sends it."""
    received = plan.T @ np.ones(len(values))
    carried = plan.T @ values / np.where(received > 0, received, 1)
    colours = matplotlib("cm").ScalarMappable(cmap="viridis").to_rgba(np.r_[values, carried])
    return np.split(colours, [len(values)])


def _draw(
    ax: Any,
    graph: Graph,
    positions: FloatArray,
    colours: FloatArray,
    scale: float,
    hollow: Any = False,
) -> None:
    ends = lines_of(graph)
    lines = matplotlib("collections").LineCollection(
        positions[ends],
        colors="0.25",
        linewidths=min(1.6, 9 / math.sqrt(len(ends) + 1)) * scale**0.7,
        linestyles="dotted" if graph._edges is None else "solid",
        zorder=1,
    )
    ax.add_collection(lines)
    areas = min(150, 3000 / len(graph) + 1) * scale * (graph.weights * len(graph)).clip(0.2, 4)
    faces = np.where(np.reshape(hollow, (-1, 1)), 1.0, colours)
    ax.scatter(*positions.T, s=areas, facecolors=faces, edgecolors=colours, zorder=2)


def _add_title(ax: Any, text: str, x: float, y: float) -> None:
    ax.text(x, y, literal(text), ha="center", va="bottom", fontsize="large")
    ax.update_datalim([(x, y + 0.1)])


def _finish(ax: Any) -> Any:
    ax.set_aspect("equal")
    ax.autoscale_view()
    ax.set_axis_off()
    return ax
