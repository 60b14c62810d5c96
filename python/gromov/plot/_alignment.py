"""The picture of an alignment. It draws no lines between graphs, so any size stays readable."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov.plot._layout import layout, turned_towards
from gromov.plot._style import add_legend, category_colours, literal, matplotlib

_MOST_GRAPHS = 10
_MOST_RELAXED_NODES = 300
_PIVOTS = 24
_TITLE_LETTERS = 24
_MOST_COLUMNS, _MOST_EDGES = 6, 20_000
_PANEL_INCHES, _MOST_INCHES = 2.8, 13
_WITHOUT_MASS = (0.82, 0.82, 0.82, 1)
# Black and magenta, which no category in the other panels has.
_OF_TWO = (0.1, 0.1, 0.1, 1), (0.9, 0.2, 0.9, 1)


class Layer(NamedTuple):
    """One graph of a stack, in which each was aligned with the next.

    Attributes:
        moved: Its coordinates, laid on the last graph's, if all are in one space.
        values: What to colour it by. By default, where its partners lie in the last graph.
        plan: To the next graph. That of the last is not used.
        confidence: Of each node, or NaN for one without a partner.
        before: Its own coordinates, where `moved` are those after a motion.
    """

    graph: Graph
    moved: FloatArray | None
    values: NDArray[Any] | None
    plan: scipy.sparse.csr_array
    confidence: FloatArray
    before: FloatArray | None


def draw_alignment(figure: Any, layers: Sequence[Layer], attribute: str | None) -> None:
    """A panel for each graph, with partners in one colour; all together; the confidence. A few
    graphs that were moved get a row above, which shows them as they were before."""
    places, is_one_space = _places(layers), layers[0].moved is not None
    carried = _carried(layers, places[-1])
    shown = np.unique(np.linspace(0, len(layers) - 1, _MOST_GRAPHS).round().astype(int)).tolist()
    drawn, last = [layers[k] for k in shown], literal(layers[-1].graph.name)
    upper, (*own, together, sure) = _panels(figure, len(shown), layers[0].before is not None)
    if attribute is None:
        colours = [_colours_of_places(each, places[-1]) for each in carried]
        colours[-1][np.isnan(layers[-1].confidence)] = _WITHOUT_MASS
        meaning = "Partners have the same colour"
    else:
        colours = _colours_of_values([np.asarray(layer.values) for layer in layers], own[-1])
        meaning = f"Colours show {literal(attribute)} of {last}"
    left_out = f"; {len(shown)} of {len(layers)} graphs are drawn" * (len(shown) < len(layers))
    has_grey = any(np.isnan(layer.confidence).any() for layer in layers)
    figure.suptitle(meaning + "; grey nodes have no partner" * has_grey + left_out)

    size = 1 if len(shown) == 2 else 0.6
    for ax, k in zip(own, shown, strict=True):
        _draw(ax, places[k], colours[k], _edges(layers[k].graph), size)
        ax.set_title(literal(layers[k].graph.name) + ", after" * bool(upper))
    doubts = _colours_of_confidence(layers[0].confidence, sure)
    _draw(sure, places[0], doubts, _edges(layers[0].graph), size)
    sure.set_title(f"confidence in {literal(layers[0].graph.name)}")
    if not is_one_space and len(layers) == 2 and all(len(_edges(x.graph)) for x in layers):
        _draw_kept_edges(together, *layers)
    else:
        lying = places if is_one_space else carried
        _draw_together(together, drawn, [lying[k] for k in shown], 0.8 * size, has_legend=True)
        together.set_title("together" if is_one_space else f"at their partners in {last}")
    if upper:
        view = _view(np.asarray(layers[-1].moved))
        before = [np.asarray(layer.before) @ view for layer in drawn]
        for ax, k, given in zip(upper, shown, before, strict=False):
            _draw(ax, given, colours[k], _edges(layers[k].graph), size)
            ax.set_title(f"{literal(layers[k].graph.name)}, before")
        _draw_together(upper[-1], drawn, before, 0.8 * size, has_legend=False)
        upper[-1].set_title("together")
        places += before
    for ax in (*upper, *own, together, sure):
        if is_one_space:  # One scale, so that sizes and places can be compared.
            ax.update_datalim(
                [f([f(p[:, :2], axis=0) for p in places], axis=0) for f in (np.min, np.max)]
            )
        ax.set_aspect("equal", adjustable="datalim")
        ax.autoscale_view()
        ax.set_axis_off()
        ax.set_title(textwrap.fill(ax.get_title(), _TITLE_LETTERS, break_long_words=False))


def _panels(figure: Any, graphs: int, were_moved: bool) -> tuple[list[Any], list[Any]]:
    """Those of the row above, if there is room for it, and the others."""
    count = graphs + 2
    rows = math.ceil(count / _MOST_COLUMNS)
    columns, has_upper = math.ceil(count / rows), were_moved and rows == 1
    inches = min(_PANEL_INCHES, _MOST_INCHES / columns)
    figure.set_size_inches(inches * columns, inches * (rows + has_upper) + 1)
    axes = [
        figure.add_subplot(rows + has_upper, columns, k + 1)
        for k in range(count * (1 + has_upper))
        if not (has_upper and k == count - 1)
    ]
    return axes[:-count], axes[-count:]


def _view(points: FloatArray) -> FloatArray:
    """From the points to across, up and towards the viewer."""
    if points.shape[1] < 3:
        return np.eye(points.shape[1], 3)
    view = np.linalg.eigh(np.cov(points.T, bias=True))[1][:, ::-1]
    view[:, 2] *= np.linalg.det(view)  # A mirror image would be another shape.
    return view[:, :3]


def _places(layers: Sequence[Layer]) -> list[FloatArray]:
    """Across, up and towards the viewer."""
    if (last := layers[-1].moved) is not None:
        view = _view(last)
        return [np.asarray(layer.moved) @ view for layer in layers]
    places = [_plane(layers[-1].graph)]
    for layer in layers[-2::-1]:
        places.insert(0, turned_towards(_plane(layer.graph), places[0], layer.plan.T.tocoo()))
    return [np.pad(each, [(0, 0), (0, 1)]) for each in places]


def _plane(graph: Graph) -> FloatArray:
    """Beyond a few nodes or three coordinates, by the distances to some nodes far apart."""
    is_spatial = graph.points is not None and (graph._edges is None or graph.points.shape[1] <= 3)
    if is_spatial or (graph.points is None and len(graph) <= _MOST_RELAXED_NODES):
        return layout(graph)
    lengths = graph.adjacency
    structure = graph.structure if lengths is None else abs(lengths)
    rows, nearest = [], np.full(len(graph), np.inf)
    for _ in range(_PIVOTS):
        pivot = int(nearest.argmax())
        if lengths is None:
            row = structure[pivot]
        else:
            row = scipy.sparse.csgraph.dijkstra(structure, directed=False, indices=pivot)
            row[np.isinf(row)] = 1.2 * row[np.isfinite(row)].max() or 1
        rows.append(row)
        nearest = np.minimum(nearest, row)
    profiles = np.transpose(rows)
    if lengths is not None and np.ptp(lengths.data if lengths.nnz else 0) == 0:
        # Counts of steps are equal for many nodes, which the means over their neighbours part.
        joined = (lengths + lengths.T != 0) + scipy.sparse.identity(len(graph))
        profiles = joined @ profiles / np.asarray(joined.sum(axis=1)).reshape(-1, 1)
    return layout(Graph.from_points(profiles))


def _carried(layers: Sequence[Layer], last: FloatArray) -> list[FloatArray]:
    """Where each node's partners lie in the last graph, on average; NaN for a node without any."""
    carried = [last]
    for layer in layers[-2::-1]:
        mass = layer.plan @ ~np.isnan(carried[0][:, :1])
        carried.insert(0, layer.plan @ np.nan_to_num(carried[0]) / np.where(mass > 0, mass, np.nan))
    return carried


def _colours_of_places(places: FloatArray, last: FloatArray) -> FloatArray:
    """Red, green and blue follow the three axes, so a mirror image looks different."""
    low, high = np.quantile(last, [0.02, 0.98], axis=0)
    x, y, z = ((places - low) / np.where(high > low, high - low, 1)).clip(0, 1).T
    z = z if high[2] > low[2] else 1 - (x + y) / 2
    colours = np.column_stack(
        [0.1 + 0.88 * x, 0.15 + 0.75 * y, 0.15 + 0.8 * z, np.ones(len(places))]
    )
    return np.where(np.isnan(places[:, :1]), _WITHOUT_MASS, colours)


def _colours_of_values(values: Sequence[NDArray[Any]], ax: Any) -> list[FloatArray]:
    if values[-1].dtype == object:
        colour_of = category_colours(value for value in values[-1] if value is not None)
        add_legend(ax, colour_of, below=True)
        return [np.array([colour_of.get(v, _WITHOUT_MASS) for v in each]) for each in values]
    known = values[-1][np.isfinite(values[-1])]
    scale = _scale(ax, "viridis", known.min(initial=np.inf), known.max(initial=-np.inf))
    return [np.where(np.isnan(v)[:, None], _WITHOUT_MASS, scale.to_rgba(v)) for v in values]


def _colours_of_confidence(confidence: FloatArray, ax: Any) -> FloatArray:
    colours = _scale(ax, "RdYlBu", -0.05, 1.15, limits=(0, 1)).to_rgba(confidence)
    return np.where(np.isnan(confidence)[:, None], _WITHOUT_MASS, colours)


def _scale(ax: Any, colours: str, low: float, high: float, limits: Any = None) -> Any:
    scale = matplotlib("cm").ScalarMappable(matplotlib("colors").Normalize(low, high), colours)
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes([0.25, -0.06, 0.5, 0.03]), location="bottom")
    bar.outline.set_visible(False)
    bar.ax.set_xlim(limits)
    return scale


def _edges(graph: Graph) -> NDArray[np.integer]:
    """None where they would only fill the picture."""
    if graph._edges is None or len(graph._edges.ends) > _MOST_EDGES:
        return np.empty((0, 2), int)
    return graph._edges.ends


def _draw_together(
    ax: Any, layers: Sequence[Layer], places: Sequence[FloatArray], size: float, has_legend: bool
) -> None:
    colour_of = (
        dict(enumerate(_OF_TWO)) if len(layers) == 2 else category_colours(range(len(layers)))
    )
    if has_legend:
        add_legend(ax, {layer.graph.name: colour_of[k] for k, layer in enumerate(layers)}, True)
    counts = [*map(len, places)]
    colours = np.repeat(list(colour_of.values()), counts, axis=0)
    edges = np.vstack([_edges(layer.graph) + sum(counts[:k]) for k, layer in enumerate(layers)])
    mixed = np.vstack(places)
    mixed[:, 2] = np.random.default_rng(0).permutation(len(mixed))  # No graph hides another.
    _draw(ax, mixed, colours, edges, size)


def _draw_kept_edges(ax: Any, first: Layer, second: Layer) -> None:
    """Both adjacency matrices on each other, in an order that brings neighbours together."""
    partners = np.where(np.isnan(first.confidence), -1, first.plan.argmax(axis=1).ravel())
    arcs = []
    for graph, nodes in [(first.graph, partners), (second.graph, np.arange(len(second.graph)))]:
        ends = nodes[np.transpose(scipy.sparse.coo_array(graph.adjacency).coords)]
        arcs.append({*map(tuple, ends[ends.min(axis=1) >= 0].tolist())})
    a, b = arcs
    parts = {
        f"only {first.graph.name}": (a - b, "tab:blue"),
        f"only {second.graph.name}": (b - a, "tab:orange"),
        "both": (a & b, "0.1"),
    }
    size = len(second.graph)
    rank = scipy.sparse.csgraph.reverse_cuthill_mckee(second.graph.adjacency).argsort()
    for entries, colour in parts.values():
        rows, columns = rank[np.array(sorted(entries), int).reshape(-1, 2)].T
        area = (60 * _PANEL_INCHES / (size + 2) + 0.7) ** 2
        ax.scatter(columns, -rows, s=area, color=colour, marker="s", linewidths=0)
    ax.plot([-1, size, size, -1, -1], [1, 1, -size, -size, 1], color="0.7", linewidth=0.6)
    ax.set_title("edges between partners")
    add_legend(ax, {name: colour for name, (_, colour) in parts.items()}, below=True)


def _draw(
    ax: Any, places: FloatArray, colours: FloatArray, edges: NDArray[np.integer], size: float
) -> None:
    if _MOST_RELAXED_NODES < len(edges) < len(places) < 1.1 * len(edges):  # A tree, as of a neuron.
        _draw_lines(ax, places, edges, colours[edges[:, 0]], 0)
        return
    _draw_lines(ax, places, edges, "0.65", len(edges))
    order = np.argsort(places[:, 2], kind="stable")
    area = size * min(
        45, 12 + 800 / len(places) if len(edges) else 45, max(0.7, 7000 / len(places) ** 0.95)
    )
    ax.scatter(*places[order, :2].T, s=area, c=colours[order], linewidths=0, zorder=2)


def _draw_lines(
    ax: Any, places: FloatArray, ends: NDArray[np.integer], colours: Any, crowd: int
) -> None:
    width = min(0.9, 9 / math.sqrt(crowd + 1))
    lines = matplotlib("collections").LineCollection
    ax.add_collection(lines(places[ends, :2], colors=colours, linewidths=width, zorder=1))
