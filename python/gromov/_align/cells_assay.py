"""One assay as components, and as a few groups of like cells with the distances between those."""

import warnings
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray

_MOST_COLUMNS, _COMPONENTS = 100, 30
# With fewer columns, as in a UMAP, values may be positive by chance.
_LEAST_AMOUNTS = 5
_SAMPLE = 3000
_STEPS = 8
_BLOCK = 4096


def unit_rows(rows: FloatArray, power: float = 1) -> FloatArray:
    """Each row over a power of its length."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1) ** power


def log_normalised(counts: Any) -> Any:
    """Scaled to the median total, as a sparse array. Values that are no whole numbers, and small
    enough to be logarithms, stay as they are."""
    values = scipy.sparse.csr_array(counts, dtype=np.float64, copy=True)
    if values.nnz == 0 or (values.data.max() < 20 and (values.data % 1).any()):
        return values
    totals = np.ravel(values.sum(axis=1))
    values.data /= np.repeat(totals / np.median(totals[totals > 0]), np.diff(values.indptr))
    np.log1p(values.data, out=values.data)
    return values


def _are_counts(table: Any) -> bool:
    return not ((table.data if scipy.sparse.issparse(table) else table) % 1).any()


def _table(specimen: Specimen) -> Any:
    """Its coordinates, unless those are places in a tissue."""
    if specimen.points is not None and specimen.kind != "tissue":
        return specimen.points
    table = specimen.measurements.matrix if specimen.measurements else specimen.graph.features
    if table is None:
        raise ValueError(f"{specimen.name} has no coordinates and no measurements of its cells")
    is_sparse = scipy.sparse.issparse(table)
    return table if is_sparse else np.asarray(table, np.float64).reshape(len(specimen), -1)


def components(specimen: Specimen) -> FloatArray:
    """Centred and of unit size. Amounts, which are never negative, lose each cell's depth first."""
    from sklearn.decomposition import PCA

    table = _table(specimen)
    least, most = table.min(), table.max()
    if not np.isfinite([least, most]).all():
        raise ValueError(f"{specimen.name} has values that are not finite")
    is_raw = table.shape[1] > _MOST_COLUMNS or (least == 0 and _are_counts(table))
    if is_raw and min(table.shape) > _COMPONENTS and least < most:
        table = log_normalised(table) if least >= 0 else table / max(most, -least)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            rows = PCA(_COMPONENTS, svd_solver="arpack", random_state=0).fit_transform(table)
    else:
        rows = table.toarray() if scipy.sparse.issparse(table) else table
        rows = np.asarray(rows, np.float64) / (max(most, -least) or 1)
        rows = unit_rows(rows) if least >= 0 and rows.shape[1] >= _LEAST_AMOUNTS else rows
    if np.ptp(rows, axis=0).max() < 1e-12:
        raise ValueError(f"the cells of {specimen.name} are all alike, so nothing can be aligned")
    # Sorted, so that no bit depends on the order of the cells.
    rows = rows - np.sort(rows, axis=0).mean(axis=0)
    return rows / np.sqrt(np.sort((rows**2).sum(axis=1)).mean())


def nearest(queries: FloatArray, points: FloatArray, count: int) -> tuple[FloatArray, NDArray[Any]]:
    """The squared distances and the positions of the `count` nearest, among a few thousand."""
    count, found = min(count, len(points)), []
    for start in range(0, len(queries), _BLOCK):
        block = queries[start : start + _BLOCK]
        squares = (points**2).sum(axis=1) - 2 * block @ points.T
        chosen = np.argpartition(squares, count - 1, axis=1)[:, :count]
        own = np.take_along_axis(squares, chosen, axis=1) + (block**2).sum(axis=1, keepdims=True)
        found.append((own.clip(0), chosen.copy()))
    return np.vstack([own for own, _ in found]), np.vstack([chosen for _, chosen in found])


def rows_of(weights: FloatArray, columns: NDArray[Any], width: int) -> scipy.sparse.csr_array:
    """With these weights in these columns, scaled so that each row sums to 1."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    starts = np.arange(0, shares.size + 1, shares.shape[1])
    return scipy.sparse.csr_array((shares.ravel(), columns.ravel(), starts), (len(shares), width))


class Assay:
    """Components, with a sample of the cells that does not depend on their order."""

    def __init__(self, rows: FloatArray, weights: FloatArray, rng: np.random.Generator) -> None:
        self.rows, self.weights = rows, weights
        # Halfway to directions alone: a far population stays far, but no longer outweighs the rest.
        self.tamed = unit_rows(rows, 0.5)
        order = np.argsort(np.linalg.norm(rows, axis=1).round(9), kind="stable")
        self.sample = rng.permutation(order[weights[order] > 0])[:_SAMPLE]
        directions = unit_rows(rows[self.sample])
        size = len(directions)
        _, near = nearest(directions, directions, max(size // 64, min(size // 4 + 1, 12)))
        edges = rows_of(np.ones(near.shape), near, size)
        edges = edges + edges.T
        self.walk = scipy.sparse.csr_array(edges / np.reshape(edges.sum(axis=1), (-1, 1)))

    def grouped(self, count: int, rng: np.random.Generator) -> "Groups":
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning

        seed = int(rng.integers(2**31))
        means = KMeans(min(count, len(self.sample)), n_init=1, max_iter=10, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Equal cells.
            found = np.unique(means.fit_predict(self.tamed[self.sample]), return_inverse=True)[1]
        return Groups(self, np.eye(found.max() + 1)[found])


@dataclass(frozen=True, eq=False)
class Groups:
    """
    Attributes:
        members: For each cell of the assay's sample, a 1 in the column of its group.
    """

    assay: Assay
    members: FloatArray

    @cached_property
    def weights(self) -> FloatArray:
        totals = self.assay.weights[self.assay.sample] @ self.members
        return totals / totals.sum()

    def mean(self, values: Any) -> FloatArray:
        """Of a row for each cell of the assay."""
        return (self.members / self.members.sum(axis=0)).T @ values[self.assay.sample]

    @cached_property
    def centres(self) -> FloatArray:
        return self.mean(self.assay.rows)

    @cached_property
    def shares(self) -> scipy.sparse.csr_array:
        """For every cell, how much it belongs to each of its nearest groups."""
        squares, near = nearest(self.assay.tamed, self.mean(self.assay.tamed), 6)
        excess = squares - squares.min(axis=1, keepdims=True)
        width = 0.5 * excess.mean(axis=1, keepdims=True) + 1e-12
        return rows_of(np.exp(-excess / width), near, len(self.weights))

    def reweighted(self, factors: FloatArray) -> "Groups":
        """The same groups, of an assay whose cells weigh more by their groups' factors."""
        assay = copy(self.assay)
        assay.weights = assay.weights * (self.shares @ factors)
        return Groups(assay, self.members)

    def distances(self, power: float = 0.5, weights: FloatArray | None = None) -> FloatArray:
        """After `unit_rows`, about the centre that these weights of the groups give."""
        weights = self.weights if weights is None else weights / weights.sum()
        places = unit_rows(self.centres - weights @ self.centres, power)
        return self._scaled(cdist(places, places))

    @cached_property
    def walks(self) -> FloatArray:
        """For each group, where short random walks from its cells end."""
        ends = self.members
        for _ in range(_STEPS):
            ends = self.assay.walk @ ends
        return (self.members / self.members.sum(axis=0)).T @ ends

    @cached_property
    def reach(self) -> FloatArray:
        """Distances between those walks. All separate populations are equally far apart."""
        places = np.sqrt(self.walks)
        return self._scaled(cdist(places, places))

    @cached_property
    def ranks(self) -> FloatArray:
        """The share of the cells that lie closer in direction, averaged over both ends."""
        order = np.argsort(self.distances(1), axis=1, kind="stable")
        shares, ranks = self.weights[order], np.empty(order.shape)
        np.put_along_axis(ranks, order, shares.cumsum(axis=1) - shares / 2, axis=1)
        return self._scaled(ranks + ranks.T)

    @cached_property
    def closeness(self) -> FloatArray:
        """Near 1 within a population, and near 0 between two."""
        return np.exp(-4 * (self.reach / (self.reach.max() or 1)) ** 2)

    def _scaled(self, structure: FloatArray) -> FloatArray:
        return structure / (self.weights @ structure @ self.weights or 1)
