"""The tables and the summary that `align` writes."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from gromov._base.atomic import blamed_on
from gromov.cli._align_stack import Slice
from gromov.cli._output import write_rows


def write_plans(path: Path, stack: Sequence[Slice]) -> None:
    def rows() -> Iterator[Sequence[Any]]:
        yield "graph", "node", "partner_graph", "partner", "mass"
        for own, following in pairwise(stack):
            g, h, plan = own.graph, following.graph, own.plan.tocoo()
            for i, j, mass in zip(plan.row, plan.col, plan.data.tolist(), strict=True):
                yield g.name, g.node_names[i], h.name, h.node_names[j], mass

    write_rows(path, rows())


def write_partners(path: Path, stack: Sequence[Slice]) -> None:
    """A row for each node. Partners are in the next graph or, for the last, in the one before."""
    axes = "" if stack[0].moved is None else "xyz"[: stack[0].moved.shape[1]]
    fixed = ["graph", "node", "partner_graph", "partner", "partner_share", "cost_share", *axes]
    attributes = [f"transferred_{name}" if name in fixed else name for name in stack[0].values]

    def rows() -> Iterator[Sequence[Any]]:
        yield *fixed, *attributes
        for own, other in zip(stack, [*stack[1:], stack[-2]], strict=True):
            partners, shares = _main_partners(own.plan)
            coordinates = () if own.moved is None else own.moved.T
            columns = [shares, own.costs, *coordinates, *own.values.values()]
            cells = zip(*(column.tolist() for column in columns), strict=True)
            for node, partner, rest in zip(own.graph.node_names, partners, cells, strict=True):
                named = (other.graph.name, other.graph.node_names[partner])
                yield (
                    *(own.graph.name, node),
                    *(("", "") if math.isnan(rest[0]) else named),
                    *(None if isinstance(v, float) and math.isnan(v) else v for v in rest),
                )

    write_rows(path, rows())


def write_summary(path: Path, stack: Sequence[Slice]) -> None:
    motions = [
        {
            "graph": own.graph.name,
            "rotation": own.motion.rotation.tolist(),
            "translation": own.motion.translation.tolist(),
        }
        for own in stack
        if own.motion is not None
    ]
    summary = {"version": 1, "pairs": [own.summary for own in stack[:-1]], "motions": motions}
    with blamed_on(path):
        path.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")


def _main_partners(plan: scipy.sparse.csr_array) -> tuple[Any, Any]:
    """Where most of each node's mass goes, and which share; NaN for a node without mass."""
    totals, most = plan.sum(axis=1), plan.max(axis=1).toarray().ravel()
    return np.ravel(plan.argmax(axis=1)), most / np.where(totals > 0, totals, np.nan)
