"""A table as a grid of text cells, and the names and numbers that those spell."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov._base.convert import FloatArray
from gromov.io._messages import listed

ROWS_TO_INSPECT = 50
ID_NAMES = ("id", "node", "nodeid", "name")
_NUMBER = re.compile(
    r"[-+−]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|\d*\.\d+d[-+]\d+|nan|inf)", re.I | re.A
)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}", re.A)
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,17})(\.0+)?", re.A)
# The decimal comma, the typographic minus and Fortran's exponent.
_PLAIN_NUMBER = str.maketrans(",−dD", ".-ee")

Cells = list[str]


@dataclass(frozen=True)
class Table:
    """Rows of equal width, without comments, titles, or empty rows and columns."""

    grid: NDArray[np.object_]
    codes: NDArray[np.int32]
    """A number for each cell. Cells with the same number are equal."""
    lines: NDArray[np.int64]
    separator: str
    header: Cells | None = None
    has_title: bool = False
    skipped: Sequence[int] = ()
    """The lines of comments, titles and repeated headers."""
    marked: Sequence[tuple[int, str]] = ()
    """The line and first cell of each comment that might be a row whose name starts with #."""

    @property
    def height(self) -> int:
        return self.grid.shape[0]

    @property
    def width(self) -> int:
        return self.grid.shape[1]

    @property
    def names(self) -> list[str]:
        """Of the columns. Without a header they are "1", "2" and so on."""
        return self.header or [str(k + 1) for k in range(self.width)]

    def find(self, words: Sequence[str]) -> int | None:
        return None if self.header is None else find_word(self.header, words)

    def row(self, row: int) -> Cells:
        return self.grid[row].tolist()

    def first_rows(self) -> list[Cells]:
        return self.grid[:ROWS_TO_INSPECT].tolist()

    def cells(self, column: int) -> Cells:
        return self.grid[:, column].tolist()

    def only_rows(self, rows: Any) -> "Table":
        return replace(self, grid=self.grid[rows], codes=self.codes[rows], lines=self.lines[rows])

    def without_column(self, column: int) -> "Table":
        kept = [k for k in range(self.width) if k != column]
        header = [self.names[k] for k in kept]
        return replace(self, grid=self.grid[:, kept], codes=self.codes[:, kept], header=header)

    def with_header(self, row: int) -> "Table":
        """The rows below `row`, named by it. The header may recur, where files were joined."""
        header = self.row(row)
        names = [header[0].lstrip("#% "), *header[1:]]
        if twice := [name for name, uses in Counter(names).items() if name and uses > 1]:
            raise ValueError(f"line {self.lines[row]}: two columns are named {twice[0]!r}")
        alike = np.flatnonzero(self.grid[:, 0] == header[0])
        headers = alike[(self.grid[alike] == self.grid[row]).all(axis=1)]
        is_kept = np.arange(self.height) > row
        is_kept[headers] = False
        others = [line for line in self.lines[~is_kept].tolist() if line != self.lines[row]]
        below = self.only_rows(is_kept if (headers > row).any() else slice(row + 1, None))
        return replace(below, header=names, has_title=False, skipped=[*self.skipped, *others])

    def with_header_where(self, is_header: Callable[[Cells], bool]) -> "Table | None":
        row = next((k for k, row in enumerate(self.first_rows()) if is_header(row)), None)
        return None if row is None else self.with_header(row)

    def with_header_above_numbers(self) -> "Table | None":
        """If the first row has words above every column of numbers."""
        first = self.row(0)
        rest = [row for row in self.first_rows() if row != first]
        numeric = [k for k in range(self.width) if rest and all(is_number(r[k]) for r in rest)]
        has_words = bool(numeric) and not any(is_number(first[k]) for k in numeric)
        is_complete = all(first[k] for k in numeric if k > 0)
        return self.with_header(0) if has_words and is_complete else None

    def holds_numbers(self, column: int) -> bool:
        """By its first rows."""
        cells = [cell for cell in self.grid[:ROWS_TO_INSPECT, column].tolist() if cell]
        return bool(cells) and all(map(is_number, cells))

    def is_distinct(self, column: int) -> bool:
        """Whether each row has a cell of its own there."""
        return len({*self.cells(column)} - {""}) == self.height

    def values(self, column: int) -> list[Any]:
        """Whole numbers as int, empty cells as None, and other cells as text."""
        return [value_of(cell) for cell in self._with_plain_numbers(column)]

    def attributes(self, columns: Iterable[int]) -> dict[str, Callable[[], list[Any]]]:
        """Those of the columns that have a name, as a Record takes them."""
        names = self.names
        return {names[k]: partial(self.values, k) for k in columns if names[k]}

    def keys(self, column: int) -> list[Any]:
        """The values of a column that names things, which no row may lack."""
        self._require_filled(column)
        return [value_of(cell) for cell in self.cells(column)]

    def coded_keys(self, columns: Sequence[int]) -> tuple[list[Any], NDArray[np.int32]]:
        """The distinct keys as they first appear, and each cell's position among them."""
        codes = self.codes[:, list(columns)].ravel()
        first = np.full(codes.max(initial=0) + 1, len(codes))
        np.minimum.at(first, codes, np.arange(len(codes)))
        first = np.sort(first[first < len(codes)])
        cells = self.grid[first // len(columns), np.take(columns, first % len(columns))].tolist()
        for column in columns if "" in cells else ():
            self._require_filled(column)
        keys, positions = coded(map(value_of, cells))
        position_of = np.zeros(codes.max(initial=0) + 1, dtype=np.int32)
        position_of[codes[first]] = positions
        return keys, position_of[codes].reshape(-1, len(columns))

    def numbers(self, columns: Sequence[int]) -> FloatArray:
        matrix = np.empty((self.height, len(columns)))
        for k, column in enumerate(columns):
            cells = self._with_plain_numbers(column)
            try:
                if "_" in "".join(cells):  # Python would take 1_2 for 12.
                    raise ValueError
                matrix[:, k] = cells
            except ValueError:
                raise ValueError(self._why_not_numbers(column)) from None
        return matrix

    def described(self, columns: Iterable[int]) -> str:
        names = self.names
        return listed((names[k] or f"{k + 1} (unnamed)" for k in columns), 5)

    def skipped_note(self) -> list[str]:
        lines = f"line{'s' * (len(self.skipped) > 1)} {listed(sorted(self.skipped), 5)}"
        return [f"skipped {lines} (titles or comments)"] if self.skipped else []

    def marked_doubt(self) -> list[str]:
        return [
            f"line {line} was taken for a comment; if {cell!r} is a name, put it in quotation "
            f"marks, and if not, put a space after the {cell[0]}"
            for line, cell in self.marked[:1]
        ]

    def _require_filled(self, column: int) -> None:
        if "" in (cells := self.cells(column)):
            raise ValueError(f"{self._place(cells.index(''), column)} is empty")

    def _with_plain_numbers(self, column: int) -> Cells:
        """The cells, with "1,5" as "1.5" where the comma can be nothing but a decimal comma."""
        cells = self.cells(column)
        text = "".join(cells)
        if not any(sign in text for sign in ",−dD") or not all(is_number(c) for c in cells if c):
            return cells
        with_comma = [cell for cell in cells if "," in cell]
        may_group = self.separator != ";" and all(map(_THOUSANDS.fullmatch, with_comma))
        if with_comma and ("." in text or may_group):
            return cells
        return [cell.translate(_PLAIN_NUMBER) for cell in cells]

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


def is_fraction(cell: str) -> bool:
    """Whether it is a number, but no whole one."""
    return is_number(cell) and not float(cell.translate(_PLAIN_NUMBER)).is_integer()


def value_of(cell: str) -> int | str | None:
    """ "7" and "7.0" are the integer 7, while "007" stays a name."""
    whole = _INTEGER.fullmatch(cell)
    return int(whole[1]) if whole else cell or None


def coded(items: Iterable[Any]) -> tuple[list[Any], NDArray[np.int32]]:
    """The distinct items as they first appear, and each item's position among them."""
    code_of: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(code_of.__getitem__, items), np.int32)
    return list(code_of), codes


def find_word(header: Cells, words: Sequence[str]) -> int | None:
    """The column named by the earliest of `words`, in any case and with any punctuation."""
    plain = [*map(plain_word, header)]
    return next((plain.index(word) for word in words if word in plain), None)


@lru_cache(maxsize=2**16)
def plain_word(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def words_in(name: str) -> list[str]:
    """ "cell_id", "cell.id" and "CellID" all give "cell" and "id"."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
