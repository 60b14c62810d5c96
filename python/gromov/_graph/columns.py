"""The named columns of data frames, which pair by name and not by position."""

import warnings
from collections.abc import Iterable
from typing import Any

Columns = tuple[str, ...]


def column_names(values: Any) -> Columns | None:
    """Those of a data frame. None for an array, or if a name occurs twice."""
    names = tuple(map(str, getattr(values, "columns", ())))
    return names if names and len(set(names)) == len(names) else None


def common_order(
    columns: Iterable[Columns | None], data: str, *, may_differ: bool = False
) -> Columns | None:
    """The order to give all columns so that they pair by name, or None to leave them as they are.

    Args:
        columns: The names that each input has, if any. The first input's order is kept.
        data: What messages call the values.
        may_differ: Whether other names are to be expected, and so deserve no warning.
    """
    distinct = list(dict.fromkeys(columns))
    named = [names for names in distinct if names is not None]
    if len(named) < 2 or len(set(map(len, named))) > 1:  # The extension reports unequal counts.
        return None
    for names in named:
        if set(names) != set(named[0]):
            if may_differ:
                return None
            warnings.warn(
                f"{data} with the columns {list(named[0])} and {list(names)} are compared by "
                "position; give them the same names, or pass .to_numpy() if that is meant",
                stacklevel=2,
            )
            return None
    if None in distinct:
        raise ValueError(
            f"some {data} have the columns {list(named[0])}, some {list(named[1])} and some no "
            "column names, so it is unclear which to pair; give them all one order"
        )
    return named[0]


def positions(order: Columns | None, names: Columns | None) -> Any:
    """The index that puts columns of these names into that order."""
    if order is None or names is None or order == names:
        return slice(None)
    position = {name: k for k, name in enumerate(names)}
    return [position[name] for name in order]
