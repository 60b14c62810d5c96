"""A table of coordinates, and how its rows go with the cells of a table of counts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import product

import numpy as np

from gromov.io._members import Member
from gromov.io._messages import counted, errors_about, listed
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io._table import Cells, Table, is_number, plain_word, value_of
from gromov.io._table_text import parse_table
from gromov.io.cells.slides import only_spots
from gromov.io.tables.kind import Kind, axis_columns, has_components
from gromov.io.tables.points import names_classes, names_rows, point_record
from gromov.io.tables.text import with_header
from gromov.io.tables.visium import with_visium_header


class Trust(IntEnum):
    """How surely a column holds names."""

    NUMBERS = 0
    ROW_NUMBERS = 1
    IDS = 2
    TEXT = 3


@dataclass(frozen=True)
class Names:
    """What may name the cells: a column of a table, or with `column` None its header."""

    title: str
    cells: Cells
    column: int | None

    @cached_property
    def spellings(self) -> set[str]:
        return {*map(_as_in_r, self.cells)}

    @cached_property
    def trust(self) -> Trust:
        if not all(map(is_number, filter(None, self.cells))):
            return Trust.TEXT
        if plain_word(self.title) in ("", "index", "idx", "unnamed0"):
            rows = [*map(str, range(len(self.cells) + 1))]
            return Trust.ROW_NUMBERS if self.cells in (rows[:-1], rows[1:]) else Trust.IDS
        return Trust.IDS if names_rows(self.title) else Trust.NUMBERS

    @property
    def are_surely_names(self) -> bool:
        is_distinct = len({*self.cells} - {""}) == len(self.cells)
        is_titled = names_rows(self.title) and plain_word(self.title) != "sample"
        fits = (is_distinct or is_titled) and not names_classes(self.title)
        return fits and self.trust >= Trust.IDS and self.column is not None


def names_in(table: Table, columns: Sequence[int]) -> list[Names]:
    titles = table.names
    return [Names(titles[k], table.cells(k), k) for k in columns]


@dataclass(frozen=True)
class Places:
    shown: str
    table: Table

    @classmethod
    def read(cls, member: Member, options: Options) -> "Places":
        with errors_about(f"its coordinates {member.shown}"):
            table = with_header(parse_table(member.text()), Options(format=Kind.POINTS))
        if not {*(options.coordinates or ())} & {*table.names}:
            table = with_visium_header(table, is_expected=True)
        return cls(member.shown, table)

    def has(self, name: str) -> bool:
        texts = [k for k in range(self.table.width) if not self.table.holds_numbers(k)]
        return any(_as_in_r(name) in each.spellings for each in names_in(self.table, texts))

    def of_cells(
        self, candidates: Sequence[Names], size: int, options: Options
    ) -> tuple[Record, Names | None]:
        """The point of each cell, and the candidate that names them. If none does, row by row."""
        titles = self.table.names
        axes = options.coordinates or [titles[k] for k in axis_columns(titles)]
        is_axis = Options(coordinates=axes).uses
        own = names_in(self.table, [k for k, title in enumerate(titles) if not is_axis(title)])
        if not axes and sum(e.trust != Trust.TEXT for e in own) < 3:
            own = [each for each in own if each.trust > Trust.NUMBERS]
        theirs, ours = _matching(candidates, own, options) or (None, None)
        record = self._points(options, ours)
        if theirs is None or ours is None:
            if record.size != size:
                raise ValueError(
                    f"it has {counted(size, 'row')}, but coordinates for {record.size}"
                )
            record.notes[0] += " row by row"
            return record, None
        keys = [theirs.cells, ours.cells]
        if len({*ours.cells}) < len(ours.cells):  # Slides repeat their barcodes.
            for a, b in product(candidates, own):
                if a.title == b.title != ours.title and a.trust >= Trust.IDS:
                    keys = [_joined(a.cells, keys[0]), _joined(b.cells, keys[1])]
        rows = _rows_named(keys[0], keys[1][: record.size])
        record.notes[0] += " by name"
        if record.size > len(rows):
            record.notes.append(
                f"left out {counted(record.size - len(rows), 'point')} without counts"
            )
        if ours.trust is not Trust.ROW_NUMBERS:
            record.node_names = [*map(value_of, ours.cells)]
        return only_spots(record, rows), theirs

    def _points(self, options: Options, key: Names | None) -> Record:
        reserved = [*(options.reserved or ()), *([key.title] if key else ())]
        with errors_about(f"its coordinates {self.shown}"):
            record = point_record(self.table, replace(options, reserved=reserved))
            points = np.asarray(record.points)
            is_told = options.coordinates or has_components(self.table)
            if not is_told and points.shape[1] > 3 and (points == points.round()).all(0).any():
                raise ValueError(
                    f"it is unclear which of the {record.notes[0].removeprefix('points with ')} "
                    "are meant; name them with the option coordinates (--coordinates a,b)"
                )
        notes = [f"coordinates from {self.shown}", record.notes[0], *self.table.skipped_note()]
        doubts = [f"its coordinates {self.shown}: {doubt}" for doubt in record.doubts]
        return replace(record, notes=notes, doubts=doubts)


def _matching(
    theirs: Sequence[Names], ours: Sequence[Names], options: Options
) -> tuple[Names, Names] | None:
    """The pair that shares most of its names. Row numbers count only if a table has no names."""

    def merit(pair: tuple[Names, Names]) -> tuple[int, int, bool]:
        a, b = pair
        shared, trust = len(a.spellings & b.spellings), min(a.trust, b.trust)
        is_by_chance = trust is Trust.NUMBERS and a.title != b.title and shared < len(a.cells)
        if is_by_chance or 2 * shared <= min(len(a.cells), len(b.cells)):
            return -1, 0, False
        return trust, shared, a.are_surely_names and b.are_surely_names

    best = max(product(theirs, ours), key=merit, default=None)
    best = best if best and merit(best)[0] >= 0 else None
    sure = [
        [each for each in side if each.are_surely_names and not options.uses(each.title)]
        for side in (theirs, ours)
    ]
    if not all(sure) or (best and Trust.ROW_NUMBERS not in (best[0].trust, best[1].trust)):
        return best
    for a, b in product(*sure):
        if a.spellings & b.spellings:
            return a, b
    header = [f" and its header {listed(e.cells, 3)}" for e in theirs if e.column is None]
    raise ValueError(
        f"its rows are named {listed(sure[0][0].cells, 3)}{''.join(header)}, but its table of "
        f"coordinates has {listed(sure[1][0].cells, 3)}; spell them alike, or remove one column of "
        "names to join the tables row by row"
    )


def _joined(first: Cells, second: Cells) -> Cells:
    return [f"{a} {b}" for a, b in zip(first, second, strict=True)]


def _rows_named(names: Cells, own: Cells) -> list[int]:
    if names == own:
        return [*range(len(names))]
    spelled = value_of if {*map(value_of, names)} <= {*map(value_of, own)} else _as_in_r
    row_of: dict[object, int] = {}
    for row, name in enumerate(own):
        if row_of.setdefault(spelled(name), row) != row:
            raise ValueError(f"its table of coordinates lists {name!r} twice")
    for name in (name for name in names if spelled(name) not in row_of):
        raise ValueError(f"its table of coordinates lacks {name!r}; it has {listed(own, 3)}")
    return [row_of[spelled(name)] for name in names]


def _as_in_r(name: str) -> str:
    """R turns punctuation into dots, and puts an X before a name that starts with no letter."""
    return re.sub(r"^X(?=[\d.])", "", re.sub(r"[\W_]", ".", str(value_of(name) or name)))
