"""What is known of two assays beside their shapes: types, pairs of cells, and features of both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from gromov._align.cells_assay import Groups, log_normalised, unit_rows
from gromov._align.recipe import note
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray
from gromov._base.measurements import Measurements
from gromov.io._messages import counted

_UNKNOWN = {"", "na", "nan", "none", "unknown", "unassigned"}
_LEAST_GENES = 5


@dataclass(frozen=True)
class Hints:
    """
    Attributes:
        types: For each assay a number for each cell, or -1 where its type is unknown.
        features: For each assay a row for each cell, perhaps sparse, with the same columns.
    """

    landmarks: Sequence[tuple[int, int]] = ()
    types: Sequence[NDArray[np.intp]] = ()
    features: Sequence[Any] = ()

    @classmethod
    def of(cls, a: Specimen, b: Specimen, landmarks: Sequence[tuple[int, int]]) -> Self:
        return cls(landmarks, _types(a, b), _features(a, b))

    def cost(self, x: Groups, y: Groups) -> FloatArray | None:
        """Between the groups. Each kind of hint adds about 1 for two that are unrelated."""
        costs = []
        if self.landmarks:
            own, other = (
                side.shares[cells] @ side.reach
                for side, cells in zip((x, y), np.transpose(self.landmarks), strict=True)
            )
            costs.append(_relative(cdist(own.T, other.T, "sqeuclidean"), x, y))
        if self.types:
            count = max(each.max() for each in self.types) + 1
            own, other = map(_shares_of_types, (x, y), self.types, [count] * 2)
            costs.append((np.outer(own.sum(axis=1), other.sum(axis=1)) - own @ other.T).clip(0))
        if self.features:
            own, other = map(_profiles, (x, y), self.features)
            costs.append(_relative(cdist(own, other, "sqeuclidean"), x, y))
        return np.sum(costs, axis=0) if costs else None

    def evened(self, x: Groups, y: Groups) -> tuple[Groups, Groups]:
        """Where the hints show that the proportions differ, the two assays meet halfway."""
        if (cost := self.cost(x, y)) is None:
            return x, y
        allowed = np.exp(-8 * cost)
        return _halfway(x, y, allowed), _halfway(y, x, allowed.T)


def _halfway(own: Groups, other: Groups, allowed: FloatArray) -> Groups:
    asked = allowed @ (other.weights / (own.weights @ allowed))
    return own.reweighted(np.sqrt(np.clip(own.walks @ asked, 0.1, 10)))


def _relative(cost: FloatArray, x: Groups, y: Groups) -> FloatArray:
    """Only what tells partners apart. What a group costs with all would drive it from the plan."""
    cost = cost - cost.min(axis=1, keepdims=True)
    cost = cost - cost.min(axis=0)
    return cost / (x.weights @ cost @ y.weights or 1)


def _shares_of_types(groups: Groups, types: NDArray[np.intp], count: int) -> FloatArray:
    """A few cells of known type speak for their population. Far from any, the shares are 0."""
    known = scipy.sparse.eye_array(count + 1, count, format="csr")[types]
    votes = (groups.shares.T @ known).toarray()
    votes += 0.2 * groups.walks @ votes
    totals = votes.sum(axis=1, keepdims=True)
    return votes / (totals + 0.003 * totals.mean())


def _profiles(groups: Groups, features: Any) -> FloatArray:
    """Centred within the assay, which takes out what it adds to all its cells."""
    means = groups.mean(features)
    return unit_rows(means - groups.weights @ means)


def _types(a: Specimen, b: Specimen) -> list[NDArray[np.intp]]:
    if a.graph.labels is None or b.graph.labels is None:
        return []
    names = [
        [", ".join(map(str, row)) for row in labels.reshape(len(labels), -1).tolist()]
        for labels in (a.graph.labels, b.graph.labels)
    ]
    own, other = ({name for name in each if name.casefold() not in _UNKNOWN} for each in names)
    if not own & other:
        raise ValueError(f"{a.name} and {b.name} have no label in common, so none can steer them")
    note(f"steering by the {counted(len(own & other), 'type')} in common")
    number = {name: k for k, name in enumerate(sorted(own | other))}
    return [np.array([number.get(name, -1) for name in each]) for each in names]


def _features(a: Specimen, b: Specimen) -> list[Any]:
    """Genes count only by their names, since two tables may be equally wide by chance."""
    tables = [each.measurements or _named_counts(each) for each in (a, b)]
    if tables[0] is None or tables[1] is None:
        own, other = a.graph.features, b.graph.features
        if own is None or other is None or own.shape[1:] != other.shape[1:]:
            return []
        return [own.reshape(len(a), -1), other.reshape(len(b), -1)]
    # AnnData numbers the columns that have no names.
    genes = sorted(g for g in {*tables[0].columns} & {*tables[1].columns} if not g.isdigit())
    if len(genes) < _LEAST_GENES:
        return []
    note(f"steering by the {counted(len(genes), 'feature')} in common")
    return [_comparable(tables[0], genes), _comparable(tables[1], genes)]


def _named_counts(specimen: Specimen) -> Measurements | None:
    """Of a table that was read as points. Titles such as V1, V2 and so on name no genes."""
    points, titles = specimen.points, specimen.axes
    if points is None or specimen.graph.features is not None or len(titles) < _LEAST_GENES:
        return None
    stem = titles[0][:-1]
    are_numbered = any(
        all(title == f"{stem}{k}" for k, title in enumerate(titles, first)) for first in (0, 1)
    )
    are_counts = points.min() >= 0 and not (points % 1).any()
    return Measurements(points, titles) if are_counts and not are_numbered else None


def _comparable(table: Measurements, genes: Sequence[str]) -> Any:
    values = table.only(genes).matrix
    return log_normalised(values) if values.min() >= 0 else values
