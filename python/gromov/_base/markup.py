"""The HTML that notebooks show. All text is escaped, and of a large array only a corner is read."""

import html
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

MOST_ROWS = 8
MOST_COLUMNS = 8
_LONGEST_VALUE = 40


def shown(value: object) -> str:
    """A value as short plain text."""
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{float(value):.4g}"
    text = "" if value is None else str(value)
    if len(text) > _LONGEST_VALUE:
        text = text[: _LONGEST_VALUE - 1] + "…"
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def first_of(values: Sequence[Any], most: int = 4) -> str:
    return ", ".join(map(shown, values[:most])) + ", …" * (len(values) > most)


def card(title: str, facts: Mapping[str, str], *tables: str) -> str:
    rows = "".join(_row([_cell("th", key), _cell("td", fact)]) for key, fact in facts.items())
    # The classes keep a name with two dollar signs from being typeset as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><strong>{html.escape(title)}</strong>'
        f"<table>{rows}</table>{''.join(tables)}</div>"
    )


def table(caption: str, header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    body = (_row(_cell("td", text) for text in row) for row in rows)
    return _table(caption, header, body)


def first_rows(what: str, count: int) -> str:
    """A caption that says how many rows are left out."""
    return what if count <= MOST_ROWS else f"{what}: the first {MOST_ROWS} of {count:,}"


def matrix_corner(name: str, matrix: Any) -> str:
    """The first rows and columns of a dense or sparse matrix, shaded by their size."""
    corner = matrix[:MOST_ROWS, :MOST_COLUMNS]
    corner = corner.toarray() if hasattr(corner, "toarray") else np.asarray(corner)
    sizes = np.abs(np.nan_to_num(corner, posinf=0, neginf=0)) * (corner.dtype.kind == "f")
    shades = 0.5 * sizes / (sizes.max(initial=0) or 1)
    body = (
        _row([_cell("th", str(k)), *map(_shaded, values.tolist(), own)])
        for k, (values, own) in enumerate(zip(corner, shades, strict=True))
    )
    caption = "{}: {:,} × {:,}".format(name, *matrix.shape)
    caption += ", its first rows and columns" * (corner.shape != tuple(matrix.shape))
    return _table(caption, ["", *map(str, range(corner.shape[1]))], body)


def _table(caption: str, header: Iterable[str], rows: Iterable[str]) -> str:
    head = _row(_cell("th", text) for text in header)
    return (
        f'<div style="margin-top: 0.5em">{html.escape(caption)}</div>'
        f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>"
    )


def _row(cells: Iterable[str]) -> str:
    return f"<tr>{''.join(cells)}</tr>"


def _cell(tag: str, text: str) -> str:
    return f'<{tag} style="text-align: left">{html.escape(text)}</{tag}>'


def _shaded(value: float, shade: float) -> str:
    """Translucent, so that it suits a light page and a dark one."""
    return f'<td style="background: rgba(66, 133, 244, {shade:.2f})">{shown(value)}</td>'
