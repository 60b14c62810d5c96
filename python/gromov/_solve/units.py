"""alpha="auto" for a pair whose structure is too small beside its node data.

The α that balances them would round to 1. The same problem with larger lengths has an ordinary α.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from gromov import _core
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov._solve.choices import balanced, rescaled, term_sizes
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
) -> tuple[Options, Unit]:
    """With a number in place of alpha="auto", and in other units where that needs them."""
    try:
        return balanced(options, [g, h], feature_cost), Unit()
    except ValueError:  # Any other cause is raised again.
        sizes = term_sizes(options, [g, h], feature_cost)
    assert sizes is not None
    stretch = _core.balancing_length_scale(sizes, replace(options, alpha=None).native())
    gain = options.gain(stretch)
    options = balanced(rescaled(options, stretch, [g, h]), [g, h], feature_cost)
    alpha = options.alpha_used(g)
    factor = 1 - alpha + alpha * gain
    penalties = options.marginal_penalty
    options = replace(
        options,
        regularization=options.regularization * factor,
        marginal_penalty=penalties and (penalties[0] * factor, penalties[1] * factor),
    )
    nearest = min(1 - (1 - alpha) / factor, math.nextafter(1, 0))
    return options, Unit(factor, options.q, nearest)
