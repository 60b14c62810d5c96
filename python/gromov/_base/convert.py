"""Turns users' arguments into the arrays and values that the extension takes."""

import numbers
from enum import Enum
from typing import Any, TypeVar

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
_Choice = TypeVar("_Choice", bound=Enum)


def as_floats(values: Any, name: str) -> FloatArray:
    """Any array of real numbers, dense or sparse, as C-ordered float64."""
    if scipy.sparse.issparse(values):
        values = values.toarray()
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"it holds {array.dtype.name} values")
        return np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be an array of real numbers: {error}") from None


def as_matrix(values: Any, name: str) -> FloatArray:
    array = as_floats(values, name)
    if array.shape == (0,):
        return array.reshape(0, 0)
    if array.ndim != 2:
        raise ValueError(f"{name} must be a matrix, but has shape {array.shape}")
    return array


def as_rows(values: Any, name: str) -> FloatArray:
    """One row per point or node. A flat array holds one number for each."""
    array = as_floats(values, name)
    return as_matrix(array[:, None] if array.ndim == 1 else array, name)


def as_weights(values: Any, name: str) -> FloatArray:
    """A flat array; for None the empty one, which the extension reads as uniform."""
    if values is None:
        return np.empty(0)
    array = as_floats(values, name)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must be flat and not empty, but has shape {array.shape}")
    return array


def as_number(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def as_optional_number(value: Any, name: str) -> float | None:
    return None if value is None else as_number(value, name)


def as_integer(value: Any, name: str, low: int = -(2**31), high: int = 2**31 - 1) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be between {low} and {high}, not {value}")
    return int(value)


def as_flag(value: Any, name: str) -> bool:
    if isinstance(value, str):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def as_seed(value: Any, name: str = "seed") -> int:
    return as_integer(value, name, 0, 2**64 - 1)


def as_jobs(n_jobs: Any) -> int:
    """None is one thread, as in scikit-learn."""
    return 1 if n_jobs is None else as_integer(n_jobs, "n_jobs")


def as_choice(value: Any, choices: type[_Choice], name: str) -> _Choice:
    """The member of one of the extension's enumerations that a string names."""
    if not isinstance(value, str) or value not in choices.__members__:
        known = ", ".join(map(repr, choices.__members__))
        raise ValueError(f"{name} must be one of {known}, not {value!r}")
    return choices[value]


def type_name(value: Any) -> str:
    """With its package, since many have a class named Graph."""
    kind = type(value)
    package, *modules = kind.__module__.split(".")
    if package == "gromov" and modules[:1] == ["torch"]:
        package = "gromov.torch"
    return kind.__name__ if package == "builtins" else f"{package}.{kind.__name__}"


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Freezes the array in place."""
    array.setflags(write=False)
    return array
