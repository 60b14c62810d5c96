"""How each "auto" is resolved from the graphs. The extension makes the measurements."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.linalg

from gromov import _core
from gromov._adapters.molecules import ATOM_LABELS
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov._solve.options import Options, as_feature_cost
from gromov._solve.posed import natives
from gromov._solve.sample import sample

# An atom's element counts as much as its other labels together. With equal weights, a change of
# ring or degree outweighs it, and the RMSE of ESOL's three nearest neighbours is 1.1 and not 0.8.
_ATOM_LABEL_WEIGHTS = tuple(len(ATOM_LABELS) - 1 if k == "element" else 1 for k in ATOM_LABELS)
# A larger graph is judged by a sample.
_MOST_NODES = 1000


def chosen(
    options: Options,
    reference: Sequence[Graph],
    *,
    feature_cost: FloatArray | None = None,
    averages: bool = False,
) -> Options:
    """A job's options with nothing left open, from aligned graphs.

    Args:
        averages: Whether node data is to be averaged, which not every cost allows.
    """
    if not reference:  # The caller says what is empty.
        return options.without_auto()
    has_cost = feature_cost is not None and feature_cost.size > 0
    is_free = options.feature_metric == "auto" and options.alpha != 1 and not has_cost
    if is_free and not averages and _core.hold_counts([graph._native for graph in reference]):
        options = replace(options, feature_metric="cosine")
    if not is_free and options.label_scale == "auto":
        options = replace(options, label_scale=0)
    if (averages or not is_free) and options.label_weights == "auto":
        options = replace(options, label_weights=None)
    options = measured(options, reference)
    options = balanced(options, reference, feature_cost)
    if has_cost:
        return replace(options, alpha=options.alpha_used(reference[0], feature_cost))
    return options.settled(reference)


def measured(options: Options, graphs: Sequence[Graph]) -> Options:
    """With the weights within each of the two terms."""
    changes: dict[str, Any] = {}
    if options.label_weights == "auto":
        are_atoms = all(graph._has_preset_labels and graph.features is None for graph in graphs)
        changes["label_weights"] = _ATOM_LABEL_WEIGHTS if are_atoms else None
    if options.label_scale == "auto":
        # At the default power, so that a search over the power keeps one scale.
        of_nodes = Options(q=options.q, feature_metric=options.feature_metric, beta=0).native()
        changes["label_scale"] = _core.auto_label_scale([g._native for g in graphs], of_nodes)
    if options.edge_feature_scale == "auto":
        changes["edge_feature_scale"] = _edge_feature_scale(graphs) if options.beta == "auto" else 1
    if options.beta == "auto":
        scale = 1 if options.length_scale == "auto" else options.length_scale
        unit = changes.get("edge_feature_scale", options.edge_feature_scale)
        of_edges = Options(q=options.q, loss=options.loss, edge_feature_scale=unit)
        beta = _core.auto_beta(natives(of_edges, graphs), of_edges.native())
        beta *= _path_gain(graphs, 1 if options.loss == "kl" else options.q)
        changes["beta"] = beta * (options.gain(scale) if any(g._edge_data for g in graphs) else 1)
    return replace(options, **changes) if changes else options


def _path_gain(graphs: Sequence[Graph], q: float) -> float:
    """The mean path over the mean edge, both to the power q, or 1 if that is more.

    It keeps edge data from vanishing beside long paths. The preset's atoms already tell their
    bonds apart, and there it would only make a search three times as slow.
    """
    own = [g for g in graphs if g._edge_data and g._source.structure == "shortest_path"]
    lengths = [g._edges.lengths for g in own if g._edges is not None and len(g) > 1]
    if not any(map(len, lengths)) or all(graph._has_preset_labels for graph in own):
        return 1
    matrices = (sample(g, _MOST_NODES).structure for g in own if len(g) > 1)
    with np.errstate(all="ignore"):
        paths = np.mean([np.sum(each**q) / (each.size - len(each)) for each in matrices])
        return max(1, _rounded(float(paths / np.mean(np.concatenate(lengths) ** q))))


def _rounded(factor: float) -> float:
    """To digits that depend on no order of summing. 1 if there was nothing to measure."""
    return float(f"{factor:.9g}") if 0 < factor < math.inf else 1


def _edge_feature_scale(graphs: Sequence[Graph]) -> float:
    """The one at which features tell an edge from none as much as its label does, on average."""
    rows = [
        g.edge_features for g in graphs if g.edge_features is not None and g.edge_labels is not None
    ]
    size = math.hypot(*map(scipy.linalg.norm, map(np.ravel, rows)))
    return _rounded(math.sqrt(sum(map(len, rows))) / size) if size > 0 else 1


def balanced(options: Options, graphs: Sequence[Graph], feature_cost: FloatArray | None) -> Options:
    """With alpha, and with the length scale that it may need."""
    may_scale = options.length_scale == "auto"
    options = replace(options, length_scale=1) if may_scale else options
    if options.alpha != "auto":
        return options
    sizes = term_sizes(options, graphs, feature_cost)
    if sizes is None:
        return replace(options, alpha=1)
    scale = _core.balancing_length_scale(sizes, replace(options, alpha=None).native())
    if may_scale and scale != 1:
        return balanced(rescaled(options, scale, graphs), graphs, feature_cost)
    return replace(options, alpha=_core.balancing_alpha(sizes))


def term_sizes(
    options: Options, graphs: Sequence[Graph], feature_cost: FloatArray | None
) -> _core.TermSizes | None:
    return _core.term_sizes(
        natives(options, graphs),
        replace(options, alpha=None).native(),
        feature_cost=as_feature_cost(None) if feature_cost is None else feature_cost,
    )


def rescaled(options: Options, factor: float, graphs: Sequence[Graph]) -> Options:
    """With longer lengths, and edge data that keeps up with them."""
    gain = options.gain(factor) if any(graph._edge_data for graph in graphs) else 1
    return replace(
        options, length_scale=float(options.length_scale) * factor, beta=float(options.beta) * gain
    )


def chosen_structure(g: Graph, h: Graph) -> str | None:
    """What `match` compares, or None for graphs that have their own."""
    if not (g._source.is_open and h._source.is_open):
        return None
    is_network = _core.is_small_world(g._native) or _core.is_small_world(h._native)
    return "adjacency" if is_network else "shortest_path"
