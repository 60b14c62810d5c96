"""The named columns of data frames, which pair by name and not by position."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

Columns = tuple[str, ...]


def column_names(values: Any) -> Columns | None:
    """Those of a data frame. None for an array, or if a name occurs twice."""
    names = tuple(map(str, getattr(values, "columns", ())))
    return names if names and len(set(names)) == len(names) else None


def spelled_alike(columns: Sequence[Columns]) -> list[Columns]:
    """Names that differ only in letter case, as the genes Actb and ACTB, in their first spelling.

    Where one input has two such names, as flies have Dl and dl, the case tells them apart.
    """
    counts = (Counter(map(str.casefold, names)) for names in columns)
    apart = {key for uses in counts for key in uses if uses[key] > 1}
    first: dict[str, str] = {}
    return [
        tuple(n if n.casefold() in apart else first.setdefault(n.casefold(), n) for n in names)
        for names in columns
    ]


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
    named = [*dict.fromkeys(spelled_alike([names for names in distinct if names is not None]))]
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


def shared_columns(columns: Sequence[Columns | None], *, by_name_only: bool) -> Columns | None:
    """The features that all inputs have, in the first's order, if some inputs have others too.

    Args:
        by_name_only: Refuse inputs without a common name, even if they could pair by position.
    """
    distinct = list(dict.fromkeys(columns))
    named = [names for names in distinct if names and not _are_positions(names)]
    if len(named) < len(distinct):
        return None
    named = spelled_alike(named)
    common = set(named[0]).intersection(*named[1:])
    counts = sorted({len(names) for names in named})
    if len(common) == counts[-1] or not (common or by_name_only or len(counts) > 1):
        return None
    if not common:
        starts = " and ".join(str(list(names[:3])) for names in named[:2])
        raise ValueError(
            f"the graphs have no feature name in common; their columns start with {starts}"
        )
    own = counts[0] if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    warnings.warn(
        f"comparing the {len(common)} features that the graphs have in common, of {own} each",
        stacklevel=2,
    )
    return tuple(name for name in named[0] if name in common)


def _are_positions(names: Columns) -> bool:
    """As in a data frame that was made from an array."""
    return all(name == str(k) for k, name in enumerate(names))


def positions(order: Columns | None, names: Columns | None) -> Any:
    """The index that puts columns of these names into that order."""
    if order is None or names is None or order == names:
        return slice(None)
    position = {name: k for k, name in enumerate(spelled_alike([order, names])[1])}
    return [position[name] for name in order]
