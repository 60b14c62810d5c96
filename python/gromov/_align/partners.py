"""Each cell's partners, once two slices lie on each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov._align.neighbours import nearest
from gromov._align.overlay import Overlay
from gromov._align.slices import Slice
from gromov._base.convert import FloatArray

_CANDIDATES = 8
# A cell that is farther than this many spacings from the other slice has no counterpart.
_REACH = 1.5
_LEAST_CHANCE = 0.1
# In independent samples, the nearest point is 0.4 spacings away, and the most alike of the
# candidates has 0.4 of their typical squared difference.
_COPY_DISTANCE, _COPY_DIFFERENCE = 0.05, 0.05
_OWN_VALUES = 0.25  # The weight of a cell's own values, beside those around it.
_BALANCING_ROUNDS = 30
# How firmly the columns keep their weights, with values and without. 1 would be exactly.
_FIRMNESS = {True: 0.7, False: 0.95}
_LEAST_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Laid:
    """A slice, its points in the common frame, and the scale that took them there."""

    slice: Slice
    points: FloatArray
    scale: float


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The cells of b near each cell of a. `overlay` says how far their values agree."""

    a: Laid
    b: Laid
    overlay: Overlay

    @cached_property
    def _near(self) -> tuple[FloatArray, NDArray[np.intp]]:
        return nearest(self.b.points, self.a.points, _CANDIDATES)

    @cached_property
    def gaps(self) -> FloatArray:
        """Each cell's distance to the other slice, in that slice's spacings."""
        distances, near = self._near
        own = np.maximum(self.b.slice.spacings[near[:, 0]], self.b.slice.spacing)
        return distances[:, 0] / (own * self.b.scale)

    @cached_property
    def twins(self) -> NDArray[np.intp] | None:
        """If the slices hold the same cells: each cell's own self in b, or -1."""
        (distances, near), inside = self._near, self.gaps < _REACH
        if not inside.any():
            return None
        apart, limit = distances, _COPY_DISTANCE * self.b.slice.spacing * self.b.scale
        if self.a.slice.has_values:
            rows = np.repeat(np.arange(len(near)), near.shape[1])
            x, y = self.a.slice.values, self.b.slice.values
            offset = np.median(y[near[inside, 0]] - x[inside], axis=0)
            unlike = _squares(x + offset, y, rows, near.ravel()).reshape(near.shape)
            same = _COPY_DIFFERENCE * float(np.median(unlike[inside]))
            # Values that many neighbours share, such as labels, do not tell who is who.
            if np.median(np.sort(unlike[inside], axis=1)[:, 1]) > max(same, 1e-6):
                apart, limit = unlike, same
        least = apart.min(axis=1)
        if not np.median(least[inside]) < limit:
            return None
        is_twin = least <= 5 * np.median(least[inside]) + limit / 10
        return np.where(is_twin, near[np.arange(len(near)), apart.argmin(axis=1)], -1)

    @property
    def is_exact(self) -> bool:
        """Whether the slices hold the same cells, in the same places."""
        if self.twins is None:
            return False
        found = self.twins >= 0
        distances = np.linalg.norm(self.a.points[found] - self.b.points[self.twins[found]], axis=1)
        return bool(distances.mean() < _COPY_DISTANCE * self._spacing)

    @property
    def _spacing(self) -> float:
        return max(each.slice.spacing * each.scale for each in (self.a, self.b))

    def plan(
        self, weights: Sequence[FloatArray], overlap: float | None, known: Sequence[tuple[int, int]]
    ) -> scipy.sparse.csr_array:
        """A cell with a counterpart shares its weight among partners near it that are alike."""
        near, twins = self._near[1], self.twins
        if twins is not None:
            ranks = np.where(twins < 0, self.gaps + _REACH, 0)
        elif self.a.slice.has_values:  # Within the doubt of the placement, a cell may be inside.
            doubt = self.overlay.doubt * self.b.scale
            ranks = np.minimum(self.gaps, self._near[0][:, 0] / (doubt + 1e-100))
            unlikely = np.log(self._chance_inside + 1e-30) / np.log(_LEAST_CHANCE)
            ranks = np.maximum(ranks, np.minimum(_REACH * unlikely, 2 * self.gaps))
        else:
            ranks = self.gaps
        matched = ranks < _REACH
        if overlap is not None:
            best = np.argsort(ranks, kind="stable")[: max(1, round(overlap * len(ranks)))]
            matched = np.isin(np.arange(len(ranks)), best)
        fixed = np.full(len(near), -1) if twins is None else np.where(matched, twins, -1)
        for row, column in known:
            fixed[row] = column
        free = matched & (fixed < 0)
        rows, columns = np.repeat(np.arange(len(near)), near.shape[1]), near.ravel()
        # Where b is the denser, some of its cells are among nobody's nearest.
        distances, back = (own.ravel() for own in nearest(self.a.points, self.b.points, 1))
        is_missed = (distances < _REACH * self._spacing) & ~np.isin(np.arange(len(back)), near)
        rows, columns = np.append(rows, back[is_missed]), np.append(columns, is_missed.nonzero())
        rows, columns = rows[free[rows]], columns[free[rows]]
        costs = self._costs(rows, columns)
        pinned = np.flatnonzero(fixed >= 0)
        rows, columns = np.append(rows, pinned), np.append(columns, fixed[pinned])
        costs, firmness = (
            np.append(costs, np.zeros(len(pinned))),
            _FIRMNESS[self.a.slice.has_values],
        )
        return _balanced(rows, columns, costs, weights[0], weights[1], firmness)

    def overlap(self, partners: NDArray[np.intp]) -> float:
        """The share of a that lies within b. Cells just outside may have partners too."""
        if self.twins is not None:
            return float(np.mean(self.twins >= 0))
        is_inside = (self._chance_inside > 0.45) | (self.gaps < 0.5)
        return float(np.mean(is_inside & (partners >= 0)))

    @cached_property
    def _chance_inside(self) -> FloatArray:
        patches = nearest(self.overlay.a.centres, self.a.slice.points, 1)[1].ravel()
        return self.overlay.chance_inside()[patches]

    def confidence(self, partners: NDArray[np.intp]) -> FloatArray:
        """Lower at the rim of the overlap, and where the surroundings differ from the partner's."""
        rows = np.arange(len(partners))
        sure = 1 / (1 + (self.gaps / _REACH) ** 4)
        if self.a.slice.has_values and (partners >= 0).any():
            sure *= self._chance_inside
            unlike = self._unlike(rows, partners)
            sure *= 1 / (1 + (unlike / (3 * np.median(unlike[partners >= 0]) + 1e-9)) ** 2)
        if self.twins is not None:
            sure = np.where(self.twins >= 0, 1, sure / 2)
        return np.where(partners >= 0, sure, 0)

    def _costs(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> FloatArray:
        a, b = self.a.slice, self.b.slice
        squares = _squares(self.a.points, self.b.points, rows, columns) / self._spacing**2
        if not a.has_values:
            return squares / (np.median(self._near[0][:, 0]) / self._spacing + 1e-3) ** 2
        offset = self.overlay.moments[0][: a.values.shape[1]]
        own = _OWN_VALUES * _squares(a.values + offset, b.values, rows, columns)
        return (squares + own + self._unlike(rows, columns)) / 2

    def _unlike(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> FloatArray:
        x, y = self.a.slice.smoothed, self.b.slice.smoothed
        offset, apart, _ = (own[: x.shape[1]] for own in self.overlay.moments)
        # A mean of a few cells has noise of its own, which a large patch has lost.
        sharpness = self.overlay.sharpness[: x.shape[1]] * np.sqrt(apart / (apart + 0.1))
        return _squares((x + offset) * sharpness, y * sharpness, rows, columns)


def _squares(x: FloatArray, y: FloatArray, rows: Any, columns: Any) -> FloatArray:
    """The squared distances of pairs, a coordinate at a time to save memory."""
    squares = np.zeros(len(rows))
    for of_x, of_y in zip(x.T.copy(), y.T.copy(), strict=True):
        squares += (of_x[rows] - of_y[columns]) ** 2
    return squares


def _balanced(
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    costs: FloatArray,
    of_rows: FloatArray,
    of_columns: FloatArray,
    firmness: float,
) -> scipy.sparse.csr_array:
    """Sinkhorn's scaling gives the rows their weights, and draws the columns towards theirs."""
    least = np.full(len(of_rows), np.inf)
    np.minimum.at(least, rows, costs)
    values = np.exp(np.maximum(least[rows] - costs, -30)) * of_columns[columns]
    kernel = scipy.sparse.csr_array((values, (rows, columns)), (len(of_rows), len(of_columns)))
    factors = np.ones(len(of_columns))
    for _ in range(_BALANCING_ROUNDS):
        factors = _ratio(of_columns, _ratio(of_rows, kernel @ factors) @ kernel) ** firmness
    values *= factors[columns]
    most = np.zeros(len(of_rows)), np.zeros(len(of_columns))
    values *= _ratio(of_rows, np.bincount(rows, values, len(of_rows)))[rows]
    np.maximum.at(most[0], rows, values)
    np.maximum.at(most[1], columns, values)
    kept = (values >= _LEAST_SHARE * np.minimum(most[0][rows], most[1][columns])) & (values > 0)
    kept &= values >= _LEAST_SHARE**3 * most[0][rows]
    rows, columns, values = rows[kept], columns[kept], values[kept]
    values *= _ratio(of_rows, np.bincount(rows, values, len(of_rows)))[rows]
    return scipy.sparse.csr_array((values, (rows, columns)), kernel.shape)


def _ratio(wanted: FloatArray, sums: Any) -> FloatArray:
    return np.divide(wanted, sums, out=np.zeros(len(sums)), where=sums > 0)
