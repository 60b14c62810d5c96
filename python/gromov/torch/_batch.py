"""Splits arguments into the pairs of a batch."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Item:
    """One pair's part of an argument, and what messages call it."""

    value: Any
    name: str


def split_pairs(**arguments: tuple[Any, int]) -> tuple[list[tuple[Item, ...]], bool]:
    """The items of each pair, and whether any argument is a batch.

    Each argument comes with the number of dimensions that one of its items has as an array.
    """
    batches = {
        name: [Item(item, f"{name}[{k}]") for k, item in enumerate(value)]
        for name, (value, dimensions) in arguments.items()
        if _is_batch(value, dimensions)
    }
    sizes = {len(items) for items in batches.values()}
    if len(sizes) > 1:
        found = ", ".join(f"{name} has {len(items)}" for name, items in batches.items())
        raise ValueError(f"batches must have the same number of items, but {found}")
    size = sizes.pop() if batches else 1
    columns = [
        batches[name] if name in batches else [Item(value, name)] * size
        for name, (value, _) in arguments.items()
    ]
    return list(zip(*columns, strict=True)), bool(batches)


def _is_batch(value: Any, dimensions: int) -> bool:
    if hasattr(value, "ndim"):
        return bool(value.ndim == dimensions + 1)
    if not isinstance(value, Sequence) or isinstance(value, str):
        return False
    return len(value) == 0 or not _is_written_out(value[0])


def _is_written_out(value: Any) -> bool:
    """Whether this is a number or nested lists of them, and so a part of a single array."""
    if isinstance(value, list | tuple):
        return len(value) > 0 and _is_written_out(value[0])
    return isinstance(value, numbers.Number)
