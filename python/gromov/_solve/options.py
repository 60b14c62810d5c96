"""The options that every function built on Fused Gromov-Wasserstein shares."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from functools import cache
from typing import Any, Literal, Self, cast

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
from gromov._graph.graph import Graph

MAX_ITERATIONS = 10_000
# A column of labels is compared as many times as its weight says.
_MOST_LABEL_WEIGHT = 100

Auto = float | Literal["auto"]
Alpha = Auto | None
LabelWeights = Sequence[int] | Literal["auto"] | None
FeatureMetric = Literal["auto", "euclidean", "hamming", "cosine", "correlation", "kl"]

# Every store has these keys. Their digest names a store, so no key may ever join them.
_VERSION_1 = (
    *("alpha", "q", "feature_metric", "feature_power", "effort", "seed", "max_iterations"),
    *("mass", "semirelaxed", "loss", "regularization"),
)


def _option(default: Any, convert: Callable[[Any, str], Any]) -> Any:
    """`convert(value, name)` raises, or gives equal values the same built-in type."""
    return field(default=default, metadata={"convert": convert})


def _or_auto(convert: Callable[[Any, str], Any], expected: str = "a number") -> Any:
    def converted(value: Any, name: str) -> Any:
        if not isinstance(value, str):
            return convert(value, name)
        if value != "auto":
            raise TypeError(f"{name} must be {expected} or 'auto', not {value!r}")
        return "auto"

    return converted


def _as_scale(value: Any, name: str) -> float:
    if not 0 < (scale := as_number(value, name)) < math.inf:
        raise ValueError(f"{name} must be positive and finite, not {value}")
    return scale


def _as_label_weights(value: Any, name: str) -> tuple[int, ...] | None:
    if value is None:
        return None
    weights = tuple(as_integer(weight, name, 0, _MOST_LABEL_WEIGHT) for weight in np.ravel(value))
    if not any(weights):
        raise ValueError(f"{name} must be positive for at least one column")
    return weights


def _choice(default: str, choices: type[Enum]) -> Any:
    def convert(value: Any, name: str) -> str:
        return as_choice(value, choices, name).name

    return field(default=default, metadata={"convert": convert, "choices": choices})


def _as_penalties(value: Any, name: str) -> tuple[float, float] | None:
    """One for each graph, or None where both keep their weights."""
    if value is None:
        return None
    values = list(value) if isinstance(value, list | tuple) or np.ndim(value) > 0 else [value] * 2
    if len(values) != 2:
        raise ValueError(f"{name} must be a number, or one for each of two graphs, not {value!r}")
    # JSON has no infinity, so a store has None for it.
    first, second = (math.inf if v is None else as_number(v, name) for v in values)
    return None if first == second == math.inf else (first, second)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What decides a result, besides the graphs. `fused_gromov_wasserstein` explains each field.

    Types are checked here, and ranges by the extension. How a call is run, such as `n_jobs` and
    `progress`, does not belong here, since all of this is stored.
    """

    alpha: float | Literal["auto"] | None = _option(None, _or_auto(as_optional_number))
    q: float = _option(2, as_number)
    feature_metric: FeatureMetric = _choice("auto", _core.FeatureMetric)  # noqa: RUF009
    feature_power: float | None = _option(None, as_optional_number)
    beta: float | Literal["auto"] = _option(1, _or_auto(as_number))
    label_scale: float | Literal["auto"] = _option(0, _or_auto(as_number))
    label_weights: tuple[int, ...] | Literal["auto"] | None = _option(
        None, _or_auto(_as_label_weights, "whole numbers")
    )
    length_scale: float | Literal["auto"] = _option(1, _or_auto(_as_scale))
    effort: Literal["fast", "balanced", "thorough"] = _choice("balanced", _core.Effort)
    seed: int = _option(0, as_seed)
    max_iterations: int = _option(MAX_ITERATIONS, as_integer)
    tolerance: float | None = _option(None, as_optional_number)
    mass: float = _option(1, as_number)
    semirelaxed: bool = _option(False, as_flag)
    loss: Literal["power", "kl"] = _choice("power", _core.Loss)
    regularization: float = _option(0, as_number)
    marginal_penalty: tuple[float, float] | None = _option(None, _as_penalties)

    def __post_init__(self) -> None:
        values = vars(self)
        for name, option in _FIELDS.items():
            values[name] = option.metadata["convert"](values[name], name)

    @classmethod
    def among(cls, arguments: Mapping[str, Any], *, but: Sequence[str] = ()) -> Self:
        """The options among a function's `locals()` or an estimator's `vars()`.

        Args:
            but: Names that mean something else there.
        """
        return cls(**{k: v for k, v in arguments.items() if k in _FIELDS and k not in but})

    def native(self) -> _core.FgwOptions:
        """For graphs that have passed through `natives`, which applies the other options."""
        native = _core.FgwOptions()
        variant = native.variant
        for name, value in vars(self).items():
            if value is None or name in _OF_GRAPHS:  # The extension has the same defaults.
                continue
            if value == "auto" and name != "feature_metric":
                raise ValueError(f"{name} must be a number here; take it from a result's options")
            choices = _FIELDS[name].metadata.get("choices")
            owner = variant if name in _OF_VARIANT else native
            setattr(owner, name, value if choices is None else choices[value])
        return native

    def alpha_used(self, graph: Graph, feature_cost: Any = None) -> float:
        """For the result of a call that has accepted these options, and `graph` among others."""
        if self.alpha is not None:
            return float(self.alpha)
        has_node_data = graph.features is not None or graph.labels is not None
        return 0.5 if has_node_data or feature_cost is not None else 1.0

    def gain(self, factor: float) -> float:
        """What longer lengths multiply the structure term by."""
        return float(factor ** (1 if self.loss == "kl" else self.q))

    def settled(self, graphs: Sequence[Graph], others: Sequence[Graph] | None = None) -> Self:
        """Chosen options with the extension's defaults spelled out, and checked against graphs."""
        fgw = self._tile_options(graphs, others).fgw
        return replace(
            self,
            alpha=fgw.alpha,
            feature_metric=cast(Any, fgw.feature_metric.name),
            feature_power=fgw.feature_power,
            label_scale=fgw.label_scale,
            label_weights=self.label_weights if fgw.feature_metric.name == "hamming" else None,
        )

    def without_auto(self) -> Self:
        """With the formulas' defaults in place of each "auto"."""
        defaults: dict[str, Any] = {k: _FIELDS[k].default for k in self._open()}
        return replace(self, **defaults)

    def continuing(self, stored: Mapping[str, Any]) -> Self:
        """With a store's own options in place of those that are left open."""
        names = self._open() + ["feature_power"] * (self.feature_power is None)
        return replace(self, **{k: stored.get(k, _FIELDS[k].default) for k in names})

    def keywords(self, function: Callable[..., Any]) -> dict[str, Any]:
        """Those that a function takes, for the `options` of its result."""
        taken = _parameters(function)
        unused = ("feature_metric", "feature_power") if self.alpha == 1 else ()
        return {k: value for k, value in vars(self).items() if k in taken and k not in unused}

    def _open(self) -> list[str]:
        return [name for name, value in vars(self).items() if value == "auto"]

    def is_symmetric(self, graphs: Sequence[Graph]) -> bool:
        """Whether the cost between two of the graphs is the same in both orders."""
        return self._tile_options(graphs, None).is_symmetric

    def stored(self) -> dict[str, Any]:
        """The fields, as JSON reads them back. An option that is newer than version 1
        of the store is left out at its default here, so that older stores still fit.
        """
        return {
            name: [None if v == math.inf else v for v in value]
            if isinstance(value, tuple)
            else value
            for name, value in vars(self).items()
            if name in _VERSION_1 or value != _FIELDS[name].default
        }

    def _tile_options(
        self, graphs: Sequence[Graph], others: Sequence[Graph] | None
    ) -> _core.TileOptions:
        rows, columns = ([graph._native for graph in side or ()] for side in (graphs, others))
        return _core.tile_options(rows, columns, self.native())


_FIELDS = {option.name: option for option in fields(Options)}
_OF_GRAPHS = ("label_weights", "length_scale")
_OF_VARIANT = {name for name in _FIELDS if hasattr(_core.Variant, name)}


@cache
def _parameters(function: Callable[..., Any]) -> frozenset[str]:
    return frozenset(inspect.signature(function).parameters)


def is_multiscale(method: str, **dense_only: Any) -> bool:
    """Refuses an unknown method, and "multiscale" with any of `dense_only` that is not None."""
    if method not in ("dense", "multiscale"):
        raise ValueError(f"method must be one of 'dense', 'multiscale', not {method!r}")
    for name, value in dense_only.items():
        if method == "multiscale" and value is not None:
            raise ValueError(f"the multiscale method takes no {name}")
    return method == "multiscale"


def as_feature_cost(feature_cost: Any) -> FloatArray:
    """The matrix; for None the empty one, which the extension reads as not given."""
    if feature_cost is None:
        return np.empty((0, 0))
    matrix = as_matrix(feature_cost, "feature_cost")
    if matrix.size == 0:
        raise ValueError(f"feature_cost is empty: its shape is {matrix.shape}")
    return matrix
