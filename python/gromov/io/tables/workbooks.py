"""Excel's .xlsx, through openpyxl. A workbook stands for its sheets, as a zip for its files."""

import csv
import io
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import IO, Any

from gromov._base.extras import import_extra
from gromov.io._format import Format, Rank
from gromov.io._members import MAX_FILE_BYTES, Member


def sheets_of(member: Member) -> list[Member]:
    """Each sheet that holds anything, as a table whose lines are its rows."""
    try:
        sheets = {title: text for title, text in _sheets(member) if text.strip(b"\t\r\n")}
        if not sheets:
            raise ValueError("it is empty")
    except ValueError as error:  # It fails when it is read, so that it can be skipped.
        return [_table(member, None, partial(_fail, error))]
    return [
        _table(member, title if len(sheets) > 1 else None, partial(io.BytesIO, text))
        for title, text in sheets.items()
    ]


def _table(book: Member, title: str | None, open: Callable[[], IO[bytes]]) -> Member:
    path, shown = book.path.with_suffix(".tsv"), book.shown.removesuffix(".gz")
    if title is not None:
        path, shown = book.path.with_suffix("") / f"{title}.tsv", f"{shown} (sheet {title})"
    return replace(book, path=path, shown=shown, stored_bytes=0, open=open, encoding=None)


def _fail(error: ValueError) -> IO[bytes]:
    raise error


def _sheets(member: Member) -> Iterator[tuple[str, bytes]]:
    openpyxl, data = import_extra("openpyxl", "excel"), member.bytes()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and other parts that hold no values.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            texts = [(sheet.title, _text(sheet)) for sheet in book.worksheets]
    except MemoryError:
        raise
    except Exception as error:  # Those of openpyxl, zipfile and XML have no common base.
        raise ValueError(f"it cannot be read as .xlsx: {error}") from None
    yield from texts


def _text(sheet: Any) -> bytes:
    sheet.reset_dimensions()  # Some programs state too few, which would cut the table short.
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    rows, size = [], 0
    for row in sheet.iter_rows(values_only=True):
        rows.append(row)
        if (size := size + 8 * len(row)) > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES >> 30} GiB")
    width = max(map(len, rows), default=0)
    writer.writerows([*row, *[None] * (width - len(row))] for row in rows)
    return text.getvalue().encode()


WORKBOOK = Format(None, "xlsx", unpack=sheets_of, rank=Rank.LAST_RESORT)
