"""From text as people and spreadsheets save it to a Table. What the cells mean is not its job.

The standard library's `csv` splits all rows into cells. This module finds the separator, which
`csv.Sniffer` gets wrong below titles and among decimal commas, and sets titles and comments apart.
"""

import csv
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov.io._table import ROWS_TO_INSPECT, Cells, Table, coded, is_number

MAX_LEFT_OUT_CELLS = 50_000_000
_SEPARATORS = "\t;,| "
_MARKS = ("#", "%")
_BLANK_OR_MARKED = re.compile(r'[\s,;|"\x1a]*$|\s*([#%]|sep=.$)')
_COMMENT = re.compile(r"\s*[#%]+(\s|$)")
# The apostrophe that keeps a spreadsheet from taking text for a formula.
_INERT = re.compile(r"\A'(?='*\s*[-=+@])\s*")
# A name as Python prints a tuple, such as (0, 1) or ((0, 1), 'a').
_TUPLE = re.compile(r'\((?<![^\s,;|]\()(?:[^()\n\t;"]|\([^()\n\t;"]*\))*\)(?![^\s,;|])')
_HIDE, _SHOW = str.maketrans(", ", "\ufdd0\ufdd1"), str.maketrans("\ufdd0\ufdd1", ", ")


def parse_table(text: str, separator: str | None = None) -> Table:
    """The separator is found from the text unless it is given. A space stands for tabs too."""
    try:
        return _parse(with_tuples_joined(unicodedata.normalize("NFC", text)), separator)
    except csv.Error as error:
        raise ValueError(f"it is not a table: {error}") from None


def with_tuples_joined(text: str) -> str:
    """Hides the commas and spaces in names such as (0, 1), until `as_written` shows them again."""
    return _TUPLE.sub(lambda name: name[0].translate(_HIDE) if ", " in name[0] else name[0], text)


def as_written(cell: str) -> str:
    return cell if cell.isascii() else cell.translate(_SHOW)


def require_few_left_out(cells: int) -> None:
    """A small file could otherwise stand for a huge, empty grid."""
    if cells > MAX_LEFT_OUT_CELLS:
        raise ValueError(f"its rows lack {cells:,} cells; the limit is {MAX_LEFT_OUT_CELLS:,}")


def _parse(text: str, separator: str | None) -> Table:
    lines = text.split("\n")
    is_row = np.ones(len(lines), dtype=bool)
    unusual = list(compress(count(), map(_BLANK_OR_MARKED.match, lines)))
    is_row[unusual] = False
    with_mark = [k for k in unusual if lines[k].lstrip().startswith(_MARKS)]
    doubtful = [k for k in with_mark if not _COMMENT.match(lines[k])]
    sample = [lines[k] for k in np.flatnonzero(is_row)[-ROWS_TO_INSPECT:].tolist() or doubtful[:1]]
    if not sample:
        raise ValueError("it is empty")
    separator, width = _layout(sample, separator or _SEPARATORS)
    fitting = {k: row for k in doubtful if len(row := _cells(lines[k], separator)) == width}
    top = int(is_row.argmax()) if is_row.any() else len(lines)
    is_row[_rows_among_marked(fitting, lines, sample, separator, top)] = True
    if not is_row.any():
        raise ValueError("it holds only comments")
    numbers, kept = np.flatnonzero(is_row) + 1, list(compress(lines, is_row.tolist()))
    del lines
    is_r_header = separator == " " and '" "' in kept[0]
    titles = 0 if is_r_header else _count_titles(kept, numbers, separator)
    words, codes, widths, starts = _read(kept, numbers, separator, titles)
    del kept
    tidy: Iterable[str] = map(str.strip, words)
    tidy = tidy if text.isascii() else map(as_written, tidy)
    tidy = (_INERT.sub("", word) for word in tidy) if "'" in text else tidy
    cells = np.array([*tidy, ""], dtype=object)
    codes = _rectangular(codes, cells != "", widths, starts)
    dropped = [k for k in fitting if not is_row[k] and not is_number(fitting[k][0].lstrip("#%"))]
    return Table(
        cells[codes],
        codes,
        starts,
        separator,
        has_title=titles > 0,
        skipped=[k + 1 for k in with_mark if not is_row[k]] + numbers[numbers < starts[0]].tolist(),
        marked=[(k + 1, fitting[k][0]) for k in dropped],
    )


def _rows_among_marked(
    marked: dict[int, Cells], lines: Sequence[str], sample: Sequence[str], separator: str, top: int
) -> list[int]:
    """Of the lines that start with # or % and are as wide as a row, those that are no comments.

    "#tag,b" is a row among names. Among numbers or between spaces, it is one only where such a name
    also stands later in a line, or as the header above the first plain line, `top`.
    """
    if not marked:
        return []
    numeric = sum(is_number(row[0].strip()) for row in _split(sample, separator))
    if separator != " " and 2 * numeric <= len(sample):
        return list(marked)
    later = {
        cell
        for line in lines
        if ("#" in line[1:] or "%" in line[1:]) and not _COMMENT.match(line)
        for cell in _cells(line, separator)[1:]
    }
    if any(row[0] in later for row in marked.values()):
        return list(marked)
    first = min(marked)
    return [first] if first < top and not any(map(is_number, marked[first])) else []


def _split(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)


def _cells(line: str, separator: str) -> Cells:
    return [cell.strip() for cell in next(_split([line], separator))]


def _layout(lines: Sequence[str], separators: str) -> tuple[str, int]:
    """The first separator that most lines hold, the last among them, and the usual width."""
    for separator in separators:
        widths = [len(row) for row in _split([line.rstrip() for line in lines], separator)]
        split = [width for width in widths if width > 1]
        if widths[-1] > 1 and 2 * len(split) >= len(widths):
            return separator, Counter(split).most_common(1)[0][0]
    return ",", 1


def _rows(
    lines: Sequence[str], numbers: NDArray[np.int64], separator: str
) -> Iterator[tuple[int, Cells]]:
    """Each row after the position of its first line, as a quoted cell may span several."""
    reader, start = _split(lines, separator), 0
    try:
        for row in reader:
            end = reader.line_num
            if end > start + 1 and row[-1].endswith("\n"):
                raise csv.Error("a quotation mark is not closed")
            yield start, row
            start = end
    except csv.Error as error:
        raise ValueError(f"line {numbers[start]}: {error}") from None


def _read(
    lines: Sequence[str], numbers: NDArray[np.int64], separator: str, titles: int
) -> tuple[Cells, NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]:
    """The distinct cells, the code of every cell from row to row, and each row's width and line."""
    widths, starts = array("q"), array("q")

    def measured() -> Iterator[Cells]:
        for start, row in islice(_rows(lines, numbers, separator), titles, None):
            starts.append(start)
            widths.append(len(row))
            yield row

    return *coded(chain.from_iterable(measured())), np.array(widths), numbers[starts]


def _count_titles(lines: Sequence[str], numbers: NDArray[np.int64], separator: str) -> int:
    """Leading rows of words that fill one cell or, between spaces, another number than the rest."""
    first = islice(_rows(lines, numbers, separator), ROWS_TO_INSPECT)
    rows = [[*filter(None, map(str.strip, row))] for _, row in first]
    usual = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    for k, row in enumerate(rows):
        is_words = not all(map(is_number, row[:2]))
        stands_apart = len(row) != usual if separator == " " else len(row) == 1 < usual
        if not (is_words and stands_apart):
            return k
    return 0


def _rectangular(
    codes: NDArray[np.int32],
    is_filled: NDArray[np.bool_],
    widths: NDArray[np.int64],
    lines: NDArray[np.int64],
) -> NDArray[np.int32]:
    """Spreadsheets drop empty cells at the end of a row, and keep empty columns.

    `is_filled` tells of each code whether it stands for any text. The last stands for none.
    """
    width, empty = int(widths[0]), len(is_filled) - 1
    are_one_wider = width > 1 and len(widths) > 1 and np.all(widths[1:] == width + 1)
    if are_one_wider and is_filled[codes[2 * width :: width + 1]].all():
        codes, width = np.insert(codes, 0, empty), width + 1  # R has no header for the row names.
        widths = np.full_like(widths, width)
    if np.all(widths == width):
        grid = codes.reshape(-1, width)
    else:
        require_few_left_out(width * len(widths) - len(codes))
        row_of = np.repeat(np.arange(len(widths)), widths)
        fits = np.arange(len(codes)) - (np.cumsum(widths) - widths)[row_of] < width
        for row in row_of[~fits & is_filled[codes]][:1]:
            raise ValueError(
                f"line {lines[row]} has {widths[row]} cells, but line {lines[0]} has only {width}"
            )
        grid = np.full((len(widths), width), empty, dtype=np.int32)
        grid[np.arange(width) < widths[:, None]] = codes[fits]
    is_used = is_filled[grid].any(axis=0)
    if not is_used.any():
        raise ValueError("it is empty")
    return grid if is_used.all() else grid[:, is_used]
