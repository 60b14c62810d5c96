"""A slice at the resolution at which it is compared: patches of cells, with smoothed values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov._align.neighbours import nearest, spacings, spread_out
from gromov._base.convert import FloatArray

Floats32 = NDArray[np.float32]

# The width of the kernel in spacings. Below 0.6, two lattices would lock on to each other.
_WIDTH = 0.7
# In widths of the kernel.
_SURROUNDINGS = 1.5
_BEYOND_DETAIL = 3


@dataclass(frozen=True, eq=False)
class Patches:
    """
    Attributes:
        weights: Each patch's share of the cells.
        values: The mean of each component over its cells; then, in as many columns, its detail,
            which is what a wider smoothing loses.
    """

    centres: FloatArray
    weights: FloatArray
    values: FloatArray

    def __len__(self) -> int:
        return len(self.centres)

    @cached_property
    def spacing(self) -> float:
        return float(np.median(spacings(self.centres)))

    @property
    def width(self) -> float:
        return _WIDTH * self.spacing

    def kernel(self, places: FloatArray, widening: float = 1) -> Floats32:
        """A row for each place, and a column for each patch."""
        unit = self.width * widening
        return gaussian(places / unit, self.centres / unit)

    @cached_property
    def areas(self) -> Floats32:
        """The weights under which the kernel sums to 1 anywhere in the slice."""
        return (self.weights / (self.kernel(self.centres) @ self.weights)).astype(np.float32)

    @cached_property
    def surroundings(self) -> Floats32:
        """Takes a number for each patch to its mean around each patch."""
        weighted = self.kernel(self.centres, _SURROUNDINGS) * self.weights.astype(np.float32)
        return weighted / weighted.sum(axis=1, keepdims=True)

    @cached_property
    def rim(self) -> FloatArray:
        """How far the surroundings lie to one side: near 0 within the slice, and 1 at its edge."""
        shifts = self.surroundings @ self.centres.astype(np.float32) - self.centres
        return (np.linalg.norm(shifts, axis=1) / self.width).clip(0, 1) ** 2

    @cached_property
    def field(self) -> FloatArray:
        """The smoothed values."""
        return self.at(self.kernel(self.centres))

    @cached_property
    def mean(self) -> FloatArray:
        return self.weights @ self.field

    @cached_property
    def variance(self) -> FloatArray:
        return self.field.var(axis=0)

    def at(self, kernel: Floats32) -> FloatArray:
        sums = kernel @ self._weighted
        return sums[:, 1:] / sums[:, :1].astype(np.float64)

    @cached_property
    def _weighted(self) -> Floats32:
        table = np.column_stack([np.ones(len(self)), self.values])
        return (table * (self.weights * len(self))[:, None]).astype(np.float32)


def gaussian(x: FloatArray, y: FloatArray) -> Floats32:
    """exp(−|x_i − y_j|² / 2), but never so small that it is slow to work with."""
    left, right = np.ones((len(x), x.shape[1] + 2)), np.ones((len(y), y.shape[1] + 2))
    left[:, 2:], left[:, 0] = x, np.einsum("ij,ij->i", x, x) / -2
    right[:, 2:], right[:, 1] = y, np.einsum("ij,ij->i", y, y) / -2
    exponents = left.astype(np.float32) @ right.T.astype(np.float32)
    return np.exp(np.clip(exponents, -30, 0, out=exponents), out=exponents)


def patches_of(points: FloatArray, values: FloatArray, count: int) -> Patches:
    """At most `count`, of about equal area. They depend on neither pose nor order of the cells."""
    owners = np.arange(len(points))
    if len(points) > count:
        centres = spread_out(points, count)
        for _ in range(2):
            owners = nearest(centres, points, 1)[1].ravel()
            centres = _means(owners, points)
    sizes = np.bincount(owners)
    plain = Patches(_means(owners, points), sizes[sizes > 0] / len(points), _means(owners, values))
    detail = plain.values - plain.at(plain.kernel(plain.centres, _BEYOND_DETAIL))
    return Patches(plain.centres, plain.weights, np.hstack([plain.values, detail]))


def _means(owners: NDArray[np.intp], values: FloatArray) -> FloatArray:
    sizes = np.bincount(owners)
    members = scipy.sparse.csr_array((1 / sizes[owners], (owners, np.arange(len(owners)))))
    return (members @ values)[sizes > 0]
