"""Tables as people and spreadsheets save them, as rows of cells."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gromov._base.convert import FloatArray

_SEPARATORS = "\t;,| "
_LINES_TO_INSPECT = 50
_NUMBER = re.compile(r"[-+−]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.I | re.A)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}", re.A)
_NOT_A_ROW = re.compile(r'[\s,;|"\x1a]*$|\s*([#%]+(\s|$)|sep=.$)')
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,17})(\.0+)?", re.A)

Cells = list[str]


@dataclass(frozen=True)
class Table:
    """Rows of equal width, without comments, titles, or empty rows and columns."""

    rows: list[Cells]
    lines: list[int]
    separator: str
    header: Cells | None = None
    has_title: bool = False

    @property
    def width(self) -> int:
        return len(self.header or self.rows[0])

    @property
    def names(self) -> list[str]:
        """Of the columns. Without a header they are "1", "2" and so on."""
        return self.header or [str(k + 1) for k in range(self.width)]

    def find(self, words: Sequence[str]) -> int | None:
        return None if self.header is None else find_word(self.header, words)

    def with_header(self, row: int) -> "Table":
        """The rows below `row`, named by it. The header may recur, where files were joined."""
        header = self.rows[row]
        kept = [k for k in range(row + 1, len(self.rows)) if self.rows[k] != header]
        names = [header[0].lstrip("#% "), *header[1:]]
        if twice := [name for name, count in Counter(names).items() if name and count > 1]:
            raise ValueError(f"line {self.lines[row]}: two columns are named {twice[0]!r}")
        rows, lines = [self.rows[k] for k in kept], [self.lines[k] for k in kept]
        return Table(rows, lines, self.separator, names)

    def with_header_where(self, is_header: Callable[[Cells], bool]) -> "Table | None":
        found = (k for k, row in enumerate(self.rows[:_LINES_TO_INSPECT]) if is_header(row))
        row = next(found, None)
        return None if row is None else self.with_header(row)

    def with_header_above_numbers(self) -> "Table | None":
        """If the first row has words above every column of numbers."""
        first = self.rows[0]
        rest = [row for row in self.rows[:_LINES_TO_INSPECT] if row != first]
        numeric = [k for k in range(self.width) if rest and all(is_number(r[k]) for r in rest)]
        has_words = bool(numeric) and not any(is_number(first[k]) for k in numeric)
        is_complete = all(first[k] for k in numeric if k > 0)
        return self.with_header(0) if has_words and is_complete else None

    def cells(self, column: int) -> Cells:
        return [row[column] for row in self.rows]

    def values(self, column: int) -> list[Any]:
        """Whole numbers as int, empty cells as None, and other cells as text."""
        return [value_of(cell) for cell in self._with_decimal_points(column)]

    def keys(self, column: int) -> list[Any]:
        """The values of a column that names things, which no row may lack."""
        cells = self.cells(column)
        if "" in cells:
            raise ValueError(f"{self._place(cells.index(''), column)} is empty")
        return [value_of(cell) for cell in cells]

    def numbers(self, columns: Sequence[int]) -> FloatArray:
        matrix = np.empty((len(self.rows), len(columns)))
        for k, column in enumerate(columns):
            try:
                matrix[:, k] = self._with_decimal_points(column)
            except ValueError:
                raise ValueError(self._why_not_numbers(column)) from None
        return matrix

    def _with_decimal_points(self, column: int) -> Cells:
        """The cells, with "1,5" as "1.5" where the comma can be nothing but a decimal comma."""
        cells = self.cells(column)
        text = "".join(cells)
        if not ("," in text or "−" in text) or not all(is_number(c) for c in cells if c):
            return cells
        with_comma = [cell for cell in cells if "," in cell]
        may_group = self.separator != ";" and all(map(_THOUSANDS.fullmatch, with_comma))
        if with_comma and ("." in text or may_group):
            return cells
        return [cell.replace(",", ".").replace("−", "-") for cell in cells]

    def _why_not_numbers(self, column: int) -> str:
        cells = self.cells(column)
        wrong = [k for k, cell in enumerate(cells) if not is_number(cell)]
        row = (wrong or [k for k, cell in enumerate(cells) if "," in cell])[0]
        cause = (
            f"holds {cells[row]!r}, not a number in the form 1234.5" if cells[row] else "is empty"
        )
        return f"{self._place(row, column)} {cause}"

    def _place(self, row: int, column: int) -> str:
        return f"line {self.lines[row]}, column {self.names[column] or column + 1}"


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def value_of(cell: str) -> int | str | None:
    """ "7" and "7.0" are the integer 7, while "007" stays a name."""
    whole = _INTEGER.fullmatch(cell)
    return int(whole[1]) if whole else cell or None


def find_word(header: Cells, words: Sequence[str]) -> int | None:
    """The column named by the earliest of `words`, in any case and with any punctuation."""
    plain = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
    return next((plain.index(word) for word in words if word in plain), None)


def parse_table(text: str) -> Table:
    try:
        return _parse(unicodedata.normalize("NFC", text))
    except csv.Error as error:
        raise ValueError(f"it is not a table: {error}") from None


def _parse(text: str) -> Table:
    numbered = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if not _NOT_A_ROW.match(line)
    ]
    if not numbered:
        raise ValueError("it is empty")
    plain = [line for _, line in numbered if not _is_marked(line)] or [numbered[0][1]]
    plain = plain[-_LINES_TO_INSPECT:]
    separator, width = _layout(plain)
    # "#tag,b" can be an edge, but not among numbers or between spaces.
    numeric_rows = sum(is_number(row[0].strip()) for row in _split(plain, separator))
    marks_are_comments = separator == " " or 2 * numeric_rows > len(plain)

    def is_row(k: int, line: str) -> bool:
        cells = next(_split([line], separator))
        may_be_header = k == 0 and not any(map(is_number, cells))
        return len(cells) == width and (may_be_header or not marks_are_comments)

    numbered = [
        (number, line)
        for k, (number, line) in enumerate(numbered)
        if not _is_marked(line) or is_row(k, line)
    ]
    if not numbered:
        raise ValueError("it holds only comments")
    rows, lines = _rows(numbered, separator)
    is_r_header = separator == " " and '" "' in numbered[0][1]
    titles = 0 if is_r_header else _count_titles(rows, separator)
    rows, lines = rows[titles:], lines[titles:]
    return Table(_rectangular(rows, lines), lines, separator, has_title=titles > 0)


def _is_marked(line: str) -> bool:
    return line.lstrip().startswith(("#", "%"))


def _split(lines: Sequence[str], separator: str) -> Iterator[Cells]:
    if separator == " ":
        lines = [line.strip().replace("\t", " ") for line in lines]
    return csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)


def _layout(lines: Sequence[str]) -> tuple[str, int]:
    """The first separator that most lines hold, the last among them, and the usual width."""
    for separator in _SEPARATORS:
        widths = [len(row) for row in _split([line.rstrip() for line in lines], separator)]
        split = [width for width in widths if width > 1]
        if widths[-1] > 1 and 2 * len(split) >= len(widths):
            return separator, Counter(split).most_common(1)[0][0]
    return ",", 1


def _rows(numbered: Sequence[tuple[int, str]], separator: str) -> tuple[list[Cells], list[int]]:
    reader: Any = _split([line for _, line in numbered], separator)
    rows, lines, start = [], [], 0
    try:
        for row in reader:
            if reader.line_num > start + 1 and row[-1].endswith("\n"):
                raise csv.Error("a quotation mark is not closed")
            rows.append([cell.strip() for cell in row])
            lines.append(numbered[start][0])
            start = reader.line_num
    except csv.Error as error:
        raise ValueError(f"line {numbered[start][0]}: {error}") from None
    return rows, lines


def _count_titles(rows: Sequence[Cells], separator: str) -> int:
    """Leading rows of words that fill one cell or, between spaces, another number than the rest."""
    filled = [sum(map(bool, row)) for row in rows[:_LINES_TO_INSPECT]]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    for k, (row, count) in enumerate(zip(rows, filled, strict=False)):
        is_words = not all(map(is_number, [cell for cell in row if cell][:2]))
        stands_apart = count != usual if separator == " " else count == 1 < usual
        if not (is_words and stands_apart):
            return k
    return 0


def _rectangular(rows: list[Cells], lines: list[int]) -> list[Cells]:
    """Spreadsheets drop empty cells at the end of a row, and keep empty columns."""
    width = max(map(len, rows))
    first = len(rows[0])
    if all(len(row) == first + 1 and row[-1] for row in rows[1:]) and width > first > 1:
        rows[0].insert(0, "")  # R writes no header for the row names.
    for row, line in zip(rows, lines, strict=True):
        if any(row[len(rows[0]) :]):
            raise ValueError(
                f"line {line} has {len(row)} cells, but line {lines[0]} has only {len(rows[0])}"
            )
    for row in rows:
        row += [""] * (width - len(row))
    used = [k for k in range(width) if any(row[k] for row in rows)]
    return rows if len(used) == width else [[row[k] for k in used] for row in rows]
