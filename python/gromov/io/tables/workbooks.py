"""Excel's .xlsx, through openpyxl. A workbook stands for its sheets, as a zip for its files."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any

from gromov._base.extras import import_extra
from gromov.io._format import Format, Rank
from gromov.io._members import MAX_FILE_BYTES, Member
from gromov.io._messages import listed
from gromov.io._table import ROWS_TO_INSPECT, is_number
from gromov.io._table_text import require_few_left_out
from gromov.io.molecules.smiles import looks_like_smiles
from gromov.io.tables.kind import kind_named_by

_MOST_ROWS = 2**20
_OF_DATA = re.compile(r"(nodes|edges|edgelist|labels|targets|classes)$", re.I)
_OF_NOTES = re.compile(
    r"notes?|read ?me|about|info(rmation)?|legend|key|cover|contents|description|instructions"
    r"|documentation|licen[cs]e",
    re.I,
)

Sheet = dict[int, dict[int, str]]
"""The cells that hold anything, by their row and column."""


def sheets_of(member: Member) -> list[Member]:
    """Each sheet that holds more than notes, as a table whose lines are its rows."""
    try:
        sheets = _sheets(member)
        if not sheets:
            raise ValueError("it is empty")
        data = [title for title, sheet in sheets.items() if not _holds_notes(title, sheet)]
        texts = {title: _text(sheets[title]) for title in data or sheets}
    except ValueError as error:  # It fails when it is read, so that it can be skipped.
        return [_table(member, None, partial(_fail, error))]
    if notes := [title for title in sheets if title not in texts]:
        warnings.warn(f"{member.shown}: left out the notes in sheet {listed(notes)}", stacklevel=2)
    return [
        _table(member, title if len(texts) > 1 else None, partial(io.BytesIO, text))
        for title, text in texts.items()
    ]


def _table(book: Member, title: str | None, open: Callable[[], IO[bytes]]) -> Member:
    path, shown = book.path.with_suffix(".tsv"), book.shown.removesuffix(".gz")
    if title is not None:
        path, shown = book.path.with_suffix("") / f"{title}.tsv", f"{shown} (sheet {title})"
    return replace(book, path=path, shown=shown, stored_bytes=0, open=open, encoding=None)


def _fail(error: ValueError) -> IO[bytes]:
    raise error


def _sheets(member: Member) -> dict[str, Sheet]:
    openpyxl, data = import_extra("openpyxl", "excel"), member.bytes()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and other parts that hold no values.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {sheet.title: _filled(sheet) for sheet in book.worksheets}
    except MemoryError:
        raise
    except Exception as error:  # Those of openpyxl, zipfile and XML have no common base.
        raise ValueError(f"it cannot be read as .xlsx: {error}") from None
    return {title: sheet for title, sheet in sheets.items() if sheet}


def _filled(sheet: Any) -> Sheet:
    sheet.reset_dimensions()  # Some programs state too few, which would cut the table short.
    rows, size = {}, 0
    for number, row in enumerate(sheet.iter_rows(values_only=True)):
        if number >= _MOST_ROWS:
            raise ValueError(f"it has more than Excel's {_MOST_ROWS:,} rows")
        # A row runs up to its last formatted cell, which may lie thousands past its last value.
        values = ((k, str(value)) for k, value in enumerate(row) if value is not None)
        cells = {k: text for k, text in islice(values, len(row) - row.count(None)) if text.strip()}
        if cells:
            rows[number] = cells
        if (size := size + sum(map(len, cells.values())) + 8 * len(cells)) > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES >> 30} GiB")
    return rows


def _holds_notes(title: str, sheet: Sheet) -> bool:
    """Words without a known header: in one column, under a title such as Legend, or sentences."""
    rows = [[*row.values()] for row in islice(sheet.values(), ROWS_TO_INSPECT)]
    terse = [row for row in rows if all(len(cell.split()) < 4 for cell in row)]
    if _OF_DATA.search(title) or _is_pasted(sheet) or any(map(kind_named_by, rows[:1] + terse)):
        return False
    numbers = [sum(map(is_number, row)) for row in rows]
    if _mostly(n >= min(2, len(row)) for n, row in zip(numbers, rows, strict=True)):
        return False
    if _OF_NOTES.fullmatch(title.strip()):
        return True
    if _mostly(any(map(looks_like_smiles, row)) for row in rows):
        return False
    ends = [cell for row in rows for cell in row[:2]]
    has_sentences = 2 * len(terse) <= len(rows)
    return max(map(len, rows)) == 1 or (has_sentences and len({*ends}) == len(ends))


def _is_pasted(sheet: Sheet) -> bool:
    """Whether its cells are whole lines of a text table, with a known header or only numbers."""
    if any(len(row) > 1 for row in sheet.values()):
        return False
    lines = [text for row in islice(sheet.values(), ROWS_TO_INSPECT) for text in row.values()]
    rows = [re.split(r"[\s,;|]+", line.strip()) for line in lines]
    is_regular = len(rows) > 1 and len({*map(len, rows)}) == 1
    has_header = bool(kind_named_by(rows[0])) and (is_regular or " " not in lines[0])
    return has_header or (
        len(rows) > 1 and all(all(map(is_number, row[1:] or row)) for row in rows[1:])
    )


def _mostly(answers: Iterable[bool]) -> bool:
    given = [*answers]
    return 2 * sum(given) >= len(given)


def _text(sheet: Sheet) -> bytes:
    """In quotation marks, a single column of names is not split at its spaces and commas."""
    columns = sorted({k for row in sheet.values() for k in row})
    require_few_left_out(len(columns) * len(sheet) - sum(map(len, sheet.values())))
    text = io.StringIO()
    quoting: Any = (
        csv.QUOTE_ALL if len(columns) == 1 and not _is_pasted(sheet) else csv.QUOTE_MINIMAL
    )
    writer = csv.writer(text, delimiter="\t", lineterminator="\n", quoting=quoting)
    rows = map(sheet.get, range(max(sheet) + 1))
    writer.writerows(map(row.get, columns) if row else () for row in rows)
    return text.getvalue().encode()


WORKBOOK = Format(None, "xlsx", unpack=sheets_of, rank=Rank.LAST_RESORT)
