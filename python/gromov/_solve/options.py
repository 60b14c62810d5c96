"""The options that every function built on Fused Gromov-Wasserstein shares."""

from typing import Any

import numpy as np

from gromov import _core
from gromov._base.convert import (
    FloatArray,
    as_choice,
    as_flag,
    as_integer,
    as_matrix,
    as_number,
    as_optional_number,
    as_seed,
)

MAX_ITERATIONS = 10_000


def fgw_options(
    alpha: float | None = None,
    q: float = 2,
    feature_metric: str = "auto",
    feature_power: float | None = None,
    effort: str = "balanced",
    seed: int = 0,
    max_iterations: int = MAX_ITERATIONS,
) -> Any:
    """The extension's FgwOptions. See `fused_gromov_wasserstein`."""
    return _core.FgwOptions(
        as_optional_number(alpha, "alpha"),
        as_number(q, "q"),
        as_choice(feature_metric, _core.FeatureMetric, "feature_metric"),
        as_optional_number(feature_power, "feature_power"),
        as_choice(effort, _core.Effort, "effort"),
        as_seed(seed),
        as_integer(max_iterations, "max_iterations"),
    )


def as_feature_cost(feature_cost: Any) -> FloatArray:
    """The matrix; for None the empty one, which the extension reads as not given."""
    if feature_cost is None:
        return np.empty((0, 0))
    matrix = as_matrix(feature_cost, "feature_cost")
    if matrix.size == 0:
        raise ValueError(f"feature_cost is empty: its shape is {matrix.shape}")
    return matrix


def variant(mass: float, semirelaxed: bool, loss: str, regularization: float) -> Any:
    """The value for FgwOptions.variant."""
    return _core.Variant(
        as_number(mass, "mass"),
        as_flag(semirelaxed, "semirelaxed"),
        as_choice(loss, _core.Loss, "loss"),
        as_number(regularization, "regularization"),
    )
