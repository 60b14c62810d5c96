"""Sliced distances between point clouds, and Gromov-Wasserstein on a line."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from gromov import _core
from gromov._convert import (
    FloatArray,
    as_choice,
    as_integer,
    as_matrix,
    as_number,
    as_rows,
    as_seed,
    as_weights,
)
from gromov._progress import ProgressCallback, progress_callback


@dataclass(frozen=True, eq=False)
class SlicedResult:
    """A sliced distance between two clouds."""

    cost: float
    """The mean of the one-dimensional costs over the directions."""
    distance: float
    """``cost ** (1 / p)``; for Gromov-Wasserstein, the square root of `cost`."""
    standard_error: float
    """Of `cost` as a Monte Carlo estimate. NaN for a single direction."""
    x_gradient: FloatArray | None = field(repr=False)
    """The gradient of `cost`, shaped like x. None without ``gradients=True``."""
    y_gradient: FloatArray | None = field(repr=False)
    rotation: FloatArray | None = field(repr=False)
    """With ``rotation_invariant=True``: ``x @ rotation`` is compared with y or, if y has fewer
    coordinates, x with ``y @ rotation.T``."""
    converged: bool
    """False if the descent to `rotation` reached ``max_iterations``."""


@dataclass(frozen=True, eq=False)
class SlicedPairwiseResult:
    """The fields of `SlicedResult` as matrices, with a row per cloud."""

    cost: FloatArray
    distance: FloatArray
    standard_error: FloatArray


def sliced_wasserstein(
    x: ArrayLike,
    y: ArrayLike,
    a: ArrayLike | None = None,
    b: ArrayLike | None = None,
    *,
    p: float = 2,
    projections: int | ArrayLike = 200,
    seed: int = 0,
    gradients: bool = False,
    n_jobs: int = -1,
) -> SlicedResult:
    """The mean over directions of the Wasserstein cost between the clouds' projections.

    x and y have one point per row, and the weights a and b are normalised. `projections` is a
    number of random directions, or an array with one direction per row. The result's bits do not
    depend on `n_jobs`.

    Rabin, Peyré, Delon and Bernot, 2011.
    """
    options = _core.SlicedWassersteinOptions(
        as_number(p, "p"),
        _as_projections(projections),
        as_seed(seed),
        bool(gradients),
        as_integer(n_jobs, "n_jobs"),
    )
    return _solve(_core.sliced_wasserstein, x, y, a, b, options)


def sliced_gromov_wasserstein(
    x: ArrayLike,
    y: ArrayLike,
    a: ArrayLike | None = None,
    b: ArrayLike | None = None,
    *,
    projections: int | ArrayLike = 200,
    rotation_invariant: bool = False,
    max_iterations: int = 200,
    seed: int = 0,
    gradients: bool = False,
    n_jobs: int = -1,
) -> SlicedResult:
    """The mean over directions of Σ ((x_i − x_k)² − (y_j − y_l)²)² T_ij T_kl on the projections.

    T is the better of the sorted and the reversed matching, which is not always the best plan. The
    cloud with fewer coordinates is padded with zeros. With `rotation_invariant`, that cloud (or x)
    is turned and mirrored to the lowest cost that descents from several starts find, each of at
    most `max_iterations` steps. The other arguments are those of `sliced_wasserstein`.

    Vayer, Flamary, Tavenard, Chapel and Courty, 2019.
    """
    options = _core.SlicedGwOptions(
        _as_projections(projections),
        bool(rotation_invariant),
        as_integer(max_iterations, "max_iterations"),
        as_seed(seed),
        bool(gradients),
        as_integer(n_jobs, "n_jobs"),
    )
    return _solve(_core.sliced_gromov_wasserstein, x, y, a, b, options)


def sliced_pairwise(
    clouds: Iterable[ArrayLike],
    others: Iterable[ArrayLike] | None = None,
    *,
    method: Literal["wasserstein", "gromov_wasserstein"] = "wasserstein",
    weights: Iterable[ArrayLike | None] | None = None,
    other_weights: Iterable[ArrayLike | None] | None = None,
    p: float = 2,
    projections: int | ArrayLike = 200,
    seed: int = 0,
    n_jobs: int = -1,
    progress: bool | ProgressCallback = False,
) -> SlicedPairwiseResult:
    """The sliced distances between all pairs of `clouds`, or from each to each of `others`.

    Each cloud is projected and sorted once per direction. `weights` and `other_weights` hold an
    array, or None, for each cloud. `progress` is True for a bar, or a function of (done, total).
    """
    options = _core.SlicedPairwiseOptions(
        as_choice(method, _core.SlicedMethod, "method"),
        as_number(p, "p"),
        _as_projections(projections),
        as_seed(seed),
        as_integer(n_jobs, "n_jobs"),
    )
    if others is None and other_weights is not None:
        raise ValueError("other_weights is given, but others is not")
    rows = _as_clouds(clouds, weights, "clouds", "weights")
    columns = (
        None if others is None else _as_clouds(others, other_weights, "others", "other_weights")
    )
    with progress_callback(progress, "Comparing clouds") as callback:
        return SlicedPairwiseResult(*_core.sliced_pairwise(rows, columns, options, callback))


def _solve(solver: Any, x: Any, y: Any, a: Any, b: Any, options: Any) -> SlicedResult:
    cost, distance, standard_error, x_gradient, y_gradient, rotation, converged = solver(
        as_rows(x, "x"), as_rows(y, "y"), as_weights(a, "a"), as_weights(b, "b"), options
    )
    return SlicedResult(
        cost,
        distance,
        standard_error,
        x_gradient.reshape(np.shape(x)) if x_gradient.size else None,
        y_gradient.reshape(np.shape(y)) if y_gradient.size else None,
        rotation if rotation.size else None,
        converged,
    )


def _as_projections(projections: Any) -> Any:
    if isinstance(projections, numbers.Number):
        return _core.Projections(as_integer(projections, "projections"), np.empty((0, 0)))
    return _core.Projections(0, as_matrix(projections, "projections"))


def _as_clouds(
    clouds: Iterable[Any], weights: Iterable[Any] | None, name: str, weights_name: str
) -> list[tuple[FloatArray, FloatArray]]:
    if isinstance(clouds, np.ndarray) and clouds.ndim == 2:
        raise ValueError(f"{name} must be a sequence of clouds, not one matrix; put it in a list")
    points = [as_rows(cloud, f"{name}[{k}]") for k, cloud in enumerate(clouds)]
    masses = [None] * len(points) if weights is None else list(weights)
    if len(masses) != len(points):
        raise ValueError(f"{weights_name} has {len(masses)} entries, but {name} has {len(points)}")
    return [(points[k], as_weights(masses[k], f"{weights_name}[{k}]")) for k in range(len(points))]
