"""Carries coordinates and values from the last graph of a stack back through the plans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

import gromov
from gromov._base.convert import FloatArray
from gromov._solve.plan_uses import NodeCosts, Superposition
from gromov.cli._align_inputs import Specimen
from gromov.cli._output import note

# A mirror image that leaves less than this share of the distance is worth a warning.
_CLEARLY_CLOSER = 0.8


class Pair(NamedTuple):
    result: gromov.Result
    costs: NodeCosts
    method: str


@dataclass(frozen=True)
class Slice:
    """One graph of the stack.

    Attributes:
        plan, costs: With the next graph or, for the last, with the one before. The costs sum to 1,
            unless all are 0, and are NaN for a node without mass.
        values: Of the attributes that are transferred from the last graph.
        moved: Its coordinates, laid on the last graph's by `motion`, if all are in one space.
        summary: The figures of its pair with the next graph.
    """

    graph: gromov.Graph
    is_chain: bool
    plan: scipy.sparse.csr_array
    costs: FloatArray
    values: Mapping[str, NDArray[Any]]
    moved: FloatArray | None
    motion: Superposition | None = None
    summary: Mapping[str, Any] = field(default_factory=dict)


def stacked(specimens: Sequence[Specimen], pairs: Sequence[Pair], reflection: bool) -> list[Slice]:
    last = specimens[-1]
    plan, costs = pairs[-1].result.plan.T.tocsr(), _shares(pairs[-1].costs.h)
    moved = last.points if _are_in_one_space(specimens) else None
    for name, values in last.values.items():
        how = "the likeliest label" if values.dtype == object else "the mean over the partners"
        note(f"transferring {name} from {last.graph.name}, as {how}")
    stack = [Slice(last.graph, last.is_chain, plan, costs, last.values, moved)]
    for specimen, pair in zip(specimens[-2::-1], pairs[::-1], strict=True):
        stack.insert(0, _laid_on(stack[0], specimen, pair, reflection))
    return stack


def _are_in_one_space(specimens: Sequence[Specimen]) -> bool:
    dimensions = {None if each.points is None else each.points.shape[1] for each in specimens}
    if dimensions in ({2}, {3}):
        return True
    note("moving no coordinates, as the graphs do not all lie in 2-D or all in 3-D")
    return False


def _laid_on(following: Slice, specimen: Specimen, pair: Pair, reflection: bool) -> Slice:
    result, name = pair.result, specimen.graph.name
    summary = {
        "graph": name,
        "partner_graph": following.graph.name,
        "method": pair.method,
        "alpha": result.alpha,
        "cost": result.cost,
        "standard_error": result.standard_error,
        "mass": round(float(result.plan.sum()), 12),
        "converged": result.converged,
        "rmsd": None,
    }
    motion = None
    if following.moved is not None and specimen.points is not None:
        clouds = result.plan, specimen.points, following.moved
        motion = gromov.superpose(*clouds, reflection=reflection)
        summary["rmsd"] = motion.rmsd
        mirrored = gromov.superpose(*clouds, reflection=True)
        is_flat = motion.rmsd <= 1e-9 * np.ptp(following.moved)
        if mirrored.rmsd < _CLEARLY_CLOSER * motion.rmsd and not is_flat:
            note(
                f"warning: {name} was matched as a mirror image (RMSD {motion.rmsd:.3g}, mirrored "
                f"{mirrored.rmsd:.3g}); give --reflection if it is one, or else "
                "landmarks that settle the side"
            )
    values = {key: gromov.transfer(result.plan, of) for key, of in following.values.items()}
    for key in values.keys() & specimen.values.keys():
        _say_how_well_labels_agree(key, values[key], specimen)
    return Slice(
        specimen.graph,
        specimen.is_chain,
        result.plan,
        _shares(pair.costs.g),
        values,
        None if motion is None else motion.points,
        motion,
        summary,
    )


def _say_how_well_labels_agree(key: str, carried: NDArray[Any], specimen: Specimen) -> None:
    own = specimen.values[key]
    both = [(a, b) for a, b in zip(carried, own, strict=True) if a is not None and b is not None]
    if carried.dtype == own.dtype == object and both:
        share = np.mean([str(a) == str(b) for a, b in both])
        note(
            f"the transferred {key} agrees with that of {specimen.graph.name} for {share:.1%} of "
            f"{len(both)} nodes"
        )


def _shares(costs: FloatArray) -> FloatArray:
    return costs / (np.nansum(costs) or 1)
