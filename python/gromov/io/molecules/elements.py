"""The element that a file means by a symbol, a number, or the type that a force field gives."""

import re
from functools import cache

from gromov._base.extras import import_extra


def element_named(word: str) -> str:
    """From a symbol, perhaps with a number or a charge as in C12, or from an atomic number."""
    symbol = _symbols().get(re.sub(r"(?<=[A-Za-z])[-+_\d].*", "", word).capitalize())
    if symbol is None:
        raise ValueError(f"{word[:20]!r} is an unknown element")
    return symbol


def element_of_type(name: str, is_bound: bool) -> str:
    """A force field's CA, hg and NA are carbon, hydrogen and nitrogen, unless they are ions."""
    name = name.lstrip("23") or name
    two = name[:2].capitalize()
    is_organic = two[0] in "CHNOPS" and name[:2] != two and two not in ("Cl", "Si", "Se")
    if two in _symbols() and not (is_organic and is_bound):
        return element_named(two)
    return element_named(two[0] if two[0] in "BCFHIKNOPS" else name)


@cache
def _symbols() -> dict[str, str]:
    table = import_extra("rdkit.Chem", "molecules").GetPeriodicTable()
    by_number = {str(number): table.GetElementSymbol(number) for number in range(119)}
    others = {"D": "H", "T": "H", "X": "*"}
    return by_number | {symbol: symbol for symbol in by_number.values()} | others
