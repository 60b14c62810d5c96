"""The picture of an alignment. It draws no lines between graphs, so any size stays readable."""

import math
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
_PANEL_INCHES = 4.4
_WITHOUT_MASS = (0.82, 0.82, 0.82, 1)


class Layer(NamedTuple):
    """One graph of a stack, in which each was aligned with the next.

    Attributes:
        moved: Its coordinates, laid on the last graph's, if all are in one space.
        values: What to colour it by. By default, where its partners lie in the last graph.
        plan: To the next graph. That of the last is not used.
        confidence: Of each node, or NaN for one without a partner.
    """

    graph: Graph
    moved: FloatArray | None
    values: NDArray[Any] | None
    plan: scipy.sparse.csr_array
    confidence: FloatArray
    is_chain: bool


def draw_alignment(figure: Any, layers: Sequence[Layer], attribute: str | None) -> None:
    """A panel for each graph, with partners in one colour; all together; the confidence."""
    places, is_one_space = _places(layers), layers[0].moved is not None
    carried = _carried(layers, places[-1])
    shown = np.unique(np.linspace(0, len(layers) - 1, _MOST_GRAPHS).round().astype(int)).tolist()
    count = len(shown) + 2
    columns = 2 if count <= 4 else 3 if count <= 9 else 4
    rows = math.ceil(count / columns)
    figure.set_size_inches(_PANEL_INCHES * columns + 1, _PANEL_INCHES * rows)
    axes = [figure.add_subplot(rows, columns, k + 1) for k in range(count)]
    *own, together, sure = axes
    if attribute is None:
        colours = [_colours_of_places(each, places[-1]) for each in carried]
        colours[-1][np.isnan(layers[-1].confidence)] = _WITHOUT_MASS
        meaning = "Partners have the same colour"
    else:
        colours = _colours_of_values([np.asarray(layer.values) for layer in layers], own[-1])
        meaning = f"Colours show {literal(attribute)} of {literal(layers[-1].graph.name)}"
    left_out = f"; {len(shown)} of {len(layers)} graphs are drawn" * (len(shown) < len(layers))
    has_grey = any(np.isnan(layer.confidence).any() for layer in layers)
    figure.suptitle(meaning + "; grey nodes have no partner" * has_grey + left_out)
    for ax, k in zip(own, shown, strict=True):
        _draw(ax, places[k], colours[k], layers[k].is_chain)
        ax.set_title(f"{literal(layers[k].graph.name)} ({len(places[k]):,} nodes)")
    _draw_together(
        together,
        [layers[k] for k in shown],
        [(places if is_one_space else carried)[k] for k in shown],
    )
    last = literal(layers[-1].graph.name)
    together.set_title(f"laid on {last}" if is_one_space else f"moved to their partners in {last}")
    _draw_confidence(sure, layers[0], places[0])
    for ax in axes:
        if is_one_space:  # One scale, so that sizes and places can be compared.
            ax.update_datalim(
                [f([f(p[:, :2], axis=0) for p in places], axis=0) for f in (np.min, np.max)]
            )
        ax.set_aspect("equal", adjustable="datalim")
        ax.autoscale_view()
        ax.set_axis_off()


def _places(layers: Sequence[Layer]) -> list[FloatArray]:
    """Across, up and towards the viewer."""
    if (last := layers[-1].moved) is not None:
        view = np.eye(last.shape[1])
        if last.shape[1] >= 3:
            view = np.linalg.eigh(np.cov(last.T, bias=True))[1][:, ::-1]
            view[:, 2] *= np.linalg.det(view)  # A mirror image would be another shape.
        places = [np.asarray(layer.moved) @ view[:, :3] for layer in layers]
    else:
        places = [_plane(layers[-1].graph)]
        for layer in layers[-2::-1]:
            places.insert(0, turned_towards(_plane(layer.graph), places[0], layer.plan.T.tocoo()))
    return [np.pad(each, [(0, 0), (0, 3 - each.shape[1])]) for each in places]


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
    colours = np.column_stack([0.9 * x, 0.1 + 0.75 * y, 0.1 + 0.85 * z, np.ones(len(places))])
    return np.where(np.isnan(places[:, :1]), _WITHOUT_MASS, colours)


def _colours_of_values(values: Sequence[NDArray[Any]], ax: Any) -> list[FloatArray]:
    if values[-1].dtype == object:
        colour_of = category_colours(value for value in values[-1] if value is not None)
        add_legend(ax, colour_of)
        return [np.array([colour_of.get(v, _WITHOUT_MASS) for v in each]) for each in values]
    known = values[-1][np.isfinite(values[-1])]
    scale = _scale(ax, "viridis", known.min(initial=np.inf), known.max(initial=-np.inf))
    return [np.where(np.isnan(v)[:, None], _WITHOUT_MASS, scale.to_rgba(v)) for v in values]


def _scale(ax: Any, colours: str, low: float, high: float) -> Any:
    limits = matplotlib("colors").Normalize(low, high)
    scale = matplotlib("cm").ScalarMappable(limits, colours)
    ax.figure.colorbar(scale, ax=ax, shrink=0.6)
    return scale


def _draw_together(ax: Any, layers: Sequence[Layer], places: Sequence[FloatArray]) -> None:
    colour_of = category_colours(range(len(layers)))
    add_legend(ax, {layer.graph.name: colour_of[k] for k, layer in enumerate(layers)})
    colours = np.repeat(list(colour_of.values()), [*map(len, places)], axis=0)
    for k, layer in enumerate(layers):
        if layer.is_chain and layer.moved is not None:
            _draw_chain(ax, places[k], colour_of[k])
    mixed = np.vstack(places)
    mixed[:, 2] = np.random.default_rng(0).permutation(len(mixed))  # No graph hides another.
    _draw(ax, mixed, colours, is_chain=False, size=0.6)


def _draw_confidence(ax: Any, layer: Layer, places: FloatArray) -> None:
    colours = _scale(ax, "plasma", 0, 1).to_rgba(layer.confidence)
    colours[np.isnan(layer.confidence)] = _WITHOUT_MASS
    _draw(ax, places, colours, layer.is_chain)
    ax.set_title(f"confidence in {literal(layer.graph.name)}")


def _draw(
    ax: Any, places: FloatArray, colours: FloatArray, is_chain: bool, size: float = 1
) -> None:
    if is_chain:
        _draw_chain(ax, places, "0.6")
    order = np.argsort(places[:, 2], kind="stable")
    area = size * min(60, max(1, 40_000 / len(places) ** 0.95) / 1.5)
    ax.scatter(*places[order, :2].T, s=area, c=colours[order], linewidths=0, zorder=2)


def _draw_chain(ax: Any, places: FloatArray, colour: Any) -> None:
    """Each residue is joined to the next, except across a gap."""
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1)
    if len(steps):
        links = np.stack([places[:-1, :2], places[1:, :2]], axis=1)[steps < 1.5 * np.median(steps)]
        ax.add_collection(
            matplotlib("collections").LineCollection(links, colors=[colour], zorder=1)
        )
