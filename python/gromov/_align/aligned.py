"""Each specimen with all that an alignment gives it, as files and pictures show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov._align.motion import Motion
from gromov._align.recipe import Outcome, Pair
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray
from gromov._solve.plan_uses import transfer


@dataclass(frozen=True)
class Aligned:
    """
    Attributes:
        pair: With the next specimen. The last has none.
        plan, confidence, costs: With the next specimen or, for the last, with the one before. The
            costs sum to 1, unless all are 0, and are NaN for a node without mass.
        values: Of the attributes that are transferred from the last specimen.
        moved: Its coordinates, laid on the last specimen's by `motion`, if all are in one space.
    """

    specimen: Specimen
    pair: Pair | None
    plan: scipy.sparse.csr_array
    confidence: FloatArray
    costs: FloatArray
    values: Mapping[str, NDArray[Any]]
    motion: Motion | None
    moved: FloatArray | None
    embedding: FloatArray | None


def moved_points(specimens: Sequence[Specimen], outcome: Outcome) -> list[FloatArray] | None:
    if outcome.motions is None:
        return None
    points = [np.array(each.points) for each in specimens]
    return [*(move(p) for move, p in zip(outcome.motions, points, strict=False)), points[-1]]


def stack_of(
    specimens: Sequence[Specimen], outcome: Outcome, values: Mapping[str, NDArray[Any]]
) -> list[Aligned]:
    """`values` are those of the last specimen."""
    pairs, nothing = outcome.pairs, [None] * len(specimens)
    moved = moved_points(specimens, outcome) or nothing
    motions, embedding = outcome.motions or nothing, outcome.embedding or nothing
    costs = [_costs(pair, moved[k], moved[k + 1]) for k, pair in enumerate(pairs)]
    back = pairs[-1].plan.T.tocsr()
    sure = np.nan_to_num(transfer(back, pairs[-1].confidence))
    stack = [
        Aligned(
            specimens[-1], None, back, sure, costs[-1][1], values, None, moved[-1], embedding[-1]
        )
    ]
    for k, pair in reversed([*enumerate(pairs)]):
        values = {name: transfer(pair.plan, of) for name, of in values.items()}
        own = pair.plan, pair.confidence, costs[k][0], values, motions[k], moved[k], embedding[k]
        stack.insert(0, Aligned(specimens[k], pair, *own))
    return stack


def _costs(pair: Pair, x: FloatArray | None, y: FloatArray | None) -> list[FloatArray]:
    """Where the recipe has none, the squared distances between partners, or else the doubt."""
    if pair.costs is not None:
        found = pair.costs()
        sides = [found.g, found.h]
    else:
        plan = pair.plan.tocoo()
        if x is None or y is None:
            each = 1 - pair.confidence[plan.row]
        else:
            each = ((x[plan.row] - y[plan.col]) ** 2).sum(axis=1)
        weighted = scipy.sparse.coo_array((plan.data * each, (plan.row, plan.col)), plan.shape)
        sides = [np.where(plan.sum(axis=k) > 0, weighted.sum(axis=k), np.nan) for k in (1, 0)]
    return [side / (np.nansum(side) or 1) for side in sides]
