"""Categorical labels, and the integer codes by which the extension compares them."""

import hashlib
import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_labels(labels: Any, name: str, owner: str = "node") -> NDArray[Any]:
    """A copy with one row per node: int64 if all are integers, else integer and string objects."""
    if isinstance(labels, np.ndarray) and labels.dtype.kind in "biu":
        array = labels.astype(np.int64)
    else:
        array = np.array(labels, dtype=object)
        if not _are_categories(array.ravel().tolist()):
            for place, label in np.ndenumerate(array):
                array[place] = _as_category(label, name, place)
        if not any(isinstance(label, str) for label in array.flat):
            array = array.astype(np.int64)
    if array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(
            f"{name} must have one value or row per {owner}, but has shape {array.shape}"
        )
    return array


def label_codes(labels: NDArray[Any]) -> NDArray[np.int64]:
    """Integers stand for themselves and strings for a 64-bit digest, so all graphs agree."""
    rows = labels[:, None] if labels.ndim == 1 else labels
    if rows.dtype == object:
        flat = rows.ravel().tolist()
        codes = {label: _code(label) for label in set(flat)}
        rows = np.array([codes[label] for label in flat], dtype=np.int64).reshape(rows.shape)
    return np.ascontiguousarray(rows, dtype=np.int64)


def _are_categories(labels: list[Any]) -> bool:
    """Whether `_as_category` would change nothing, which is much faster to find out."""
    return set(map(type, labels)) <= {int, str} and all(
        isinstance(label, str) or -(2**63) <= label < 2**63 for label in set(labels)
    )


def _as_category(label: Any, name: str, place: tuple[int, ...]) -> int | str:
    if isinstance(label, str):
        return str(label)
    is_number = isinstance(label, numbers.Real | np.bool_)
    if is_number and float(label).is_integer() and -(2**63) <= int(label) < 2**63:
        return int(label)
    shown = "NaN" if is_number and label != label else repr(label)
    raise ValueError(
        f"{name}{list(place)} is {shown}, but labels are strings or 64-bit integers; "
        "give real values as features"
    )


def _code(label: int | str) -> int:
    if isinstance(label, int):
        return label
    digest = hashlib.blake2b(label.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)
