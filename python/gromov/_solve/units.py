"""alpha="auto" for a pair whose structure is too small beside its node data.

The α that balances them would round to 1. The same problem with larger lengths has an ordinary α.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from gromov import _core
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov._solve.options import Options


class Unit(NamedTuple):
    """Takes results back to the caller's problem, whose costs are ours over `factor`."""

    factor: float = 1
    q: float = 1
    alpha: float | None = None

    def cost(self, value: float) -> float:
        return value / self.factor

    def distance(self, value: float) -> float:
        return float(value / self.factor ** (1 / self.q))


def with_alpha(
    options: Options, g: Graph, h: Graph, feature_cost: FloatArray
) -> tuple[Options, Graph, Graph, Unit]:
    """With a number in place of alpha="auto", and in other units where that needs them."""
    try:
        return options.for_graphs([g, h], feature_cost), g, h, Unit()
    except ValueError:  # Any other cause is raised again.
        native = replace(options, alpha=None).native()
        node, structure = _core.term_sizes(g._native, h._native, native, feature_cost=feature_cost)
    degree = 1 if options.loss == "kl" else options.q
    # A power of four changes no digit, also of the points under a squared distance.
    stretch = 4.0 ** round((math.log(node, 4) - math.log(structure, 4)) / degree)
    gain = stretch**degree
    g, h = _stretched(g, stretch), _stretched(h, stretch)
    beta = options.beta * gain if g._edge_data or h._edge_data else options.beta
    options = replace(options, beta=beta).for_graphs([g, h], feature_cost)
    alpha = options.alpha_used(g)
    factor = 1 - alpha + alpha * gain
    penalties = options.marginal_penalty
    options = replace(
        options,
        regularization=options.regularization * factor,
        marginal_penalty=penalties and (penalties[0] * factor, penalties[1] * factor),
    )
    nearest = min(1 - (1 - alpha) / factor, math.nextafter(1, 0))
    return options, g, h, Unit(factor, options.q, nearest)


def _stretched(graph: Graph, factor: float) -> Graph:
    source = graph._source
    if source.edges is not None:
        edges = source.edges._replace(lengths=source.edges.lengths * factor)
        unreachable = source.unreachable and source.unreachable * factor
        return graph._replace(source=replace(source, edges=edges, unreachable=unreachable))
    if source.points is None:
        return graph._replace(source=graph.structure * factor)
    factor = math.sqrt(factor) if source.structure == "sqeuclidean" else factor
    return graph._replace(source=replace(source, points=source.points * factor))
