"""POT's partial problem, in which p and q may have any sums."""

from dataclasses import replace
from typing import Any

import numpy as np

from gromov._base.convert import as_matrix, as_number
from gromov._graph.graph import Graph
from gromov._solve.result import Result
from gromov.pot._conventions import are_equal_masses, as_regularization, mass_of, require_numpy
from gromov.pot._solved_pair import SolvedPair


class PartialPair(SolvedPair):
    """Our graphs weigh the same, so the lighter one gets a node that may not be matched."""

    def __init__(
        self,
        M: Any,
        C1: Any,
        C2: Any,
        p: Any,
        q: Any,
        loss_fun: str,
        alpha: float,
        G0: Any,
        max_iter: float,
        m: float | None,
        reg: float | None,
        options: dict[str, Any],
    ) -> None:
        weights, masses = [p, q], [mass_of(p, "p"), mass_of(q, "q")]
        least = min(masses)
        moved = least if m is None or are_equal_masses(least, as_number(m, "m")) else m
        if not 0 < moved <= least:
            raise ValueError(
                f"m must be positive and at most {least:g}, the lesser sum of p and q, not {m}"
            )
        require_numpy(C1=C1, C2=C2)
        if G0 is None and not are_equal_masses(*masses):  # Our start would use the added node.
            a, b = (Graph(C, weights=w).weights for C, w in zip((C1, C2), weights, strict=True))
            G0 = moved * np.outer(a, b)
        heavier = int(masses[1] > masses[0])
        if weights[heavier] is not None and not are_equal_masses(*masses):
            # No node can give more than is moved, and a far larger weight would cost precision.
            weights[heavier] = np.minimum(weights[heavier], moved, dtype=float)
            masses[heavier] = weights[heavier].sum(dtype=float)
        scale = min(masses) if are_equal_masses(*masses) else max(masses)
        self._lacks = [max(0.0, 1 - mass / scale) for mass in masses]
        super().__init__(
            *(M, C1, C2, weights[0], weights[1], loss_fun, alpha, G0, max_iter, 1, options),
            scale=scale,
            mass=min(1, moved / scale),
            regularization=0 if reg is None else as_regularization(reg, "reg") / scale,
        )

    def _solve(self, g: Graph, h: Graph, **keywords: Any) -> Result:
        if not any(self._lacks):
            return super()._solve(g, h, **keywords)
        shape, cost, init = (len(g), len(h)), keywords["feature_cost"], keywords["init"]
        given = {"M": np.zeros(shape) if cost is None else cost, "G0": as_matrix(init, "G0")}
        for name in (name for name in given if given[name].shape != shape):
            raise ValueError(f"{name} has shape {given[name].shape}, but C1 and C2 need {shape}")
        added = [(0, int(lack > 0)) for lack in self._lacks]
        keywords["feature_cost"] = np.pad(given["M"], added, constant_values=np.inf)
        keywords["init"] = np.pad(given["G0"], added)
        result = super()._solve(*map(_filled_up, (g, h), self._lacks), **keywords)
        return replace(result, plan=result.plan[: len(g), : len(h)])


def _filled_up(graph: Graph, lack: float) -> Graph:
    """With a twin of its last node, which has this share of the weight."""
    if lack == 0:
        return graph
    weights = np.append((1 - lack) * graph.weights, lack)
    return Graph(np.pad(graph.structure, (0, 1), "edge"), weights=weights, name=graph.name)
