"""Tables with a point in each row: which columns are coordinates, and which rows are no points."""

import re
from collections.abc import Sequence

import numpy as np

from gromov._base.convert import FloatArray
from gromov.io._messages import counted
from gromov.io._options import Options
from gromov.io._record import Record, look_up
from gromov.io._table import ID_NAMES, Table, is_fraction, is_number, plain_word, value_of, words_in
from gromov.io.tables.kind import axis_columns

_NOT_COORDINATES = (*ID_NAMES, "", "index", "label", "class", "in_tissue", "fov")
_ID_WORDS = {"id", "idx", "index", "barcode", "barcodes", "name", "names"}
_THINGS = ("cell", "cells", "spot", "spots", "bead", "sample", "cellid", "spotid", "rownames")
_CATEGORY_WORDS = {"batch", "category", "class", "cluster", "group", "label", "target", "type"}
_MEASURE_WORDS = {"area", "volume", "size", "count", "counts", "umi", "umis", "reads", "intensity"}
_SUMMARY = re.compile(r"(grand|column)?(totals?|sums?|mean|average)")
_STARTS_WITH_A_NUMBER = re.compile(r"\W{0,2}\d")
_CHOOSE = "name the coordinates with the option coordinates (--coordinates a,b)"


def point_record(table: Table, options: Options) -> Record:
    columns = _coordinate_columns(table, options)
    others = sorted(set(range(table.width)) - set(columns))
    table, doubts = _without_summary(table, columns, others)
    points = table.numbers(columns)
    key = name_column(table, others, options)
    notes = [f"points with {counted(len(columns), 'coordinate')}: {table.described(columns)}"]
    if key is not None:
        notes.append(f"names from the column {table.described([key])}")
    names = table.names
    if unused := [k for k in others if k != key and not options.uses(names[k])]:
        notes.append(f"not used: {table.described(unused)}")
    if ends_with_sums(points):
        doubts.append(sums_doubt(table))
    if options.coordinates is None:
        doubts += _doubts_about_columns(table, columns, points)
    return Record(
        table.height,
        points=points,
        axes=tuple(names[k] for k in columns),
        node_names=None if key is None else table.keys(key),
        node_attributes={**table.attributes(range(table.width) if options.coordinates else others)},
        notes=notes + table.skipped_note(),
        doubts=doubts + (table.marked_doubt() if 0 in others else []),
    )


def ends_with_sums(rows: FloatArray) -> bool:
    """Two whole numbers, as in the corners of a square, add up to a third by chance."""
    if len(rows) < 3 or not np.isfinite(rows).all():
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        if not np.allclose(rows[:-1].sum(axis=0), rows[-1], rtol=1e-4, atol=0):
            return False
    terms = np.count_nonzero(rows[:-1, rows[-1] != 0], axis=0)
    return bool(np.any(terms >= (2 if np.any(rows % 1) else 3)))


def sums_doubt(table: Table) -> str:
    return (
        f"line {table.lines[-1]} holds the sums of the lines above, and was read as data; if it is "
        "none, remove it or start it with '# '"
    )


def _coordinate_columns(table: Table, options: Options) -> list[int]:
    """Those named by the user, or x, y and z, or else all numbers without another use."""
    names = table.names
    if options.coordinates is not None:
        column_of = {name: k for k, name in enumerate(names) if name}
        columns = [look_up(column_of, name, "column") for name in options.coordinates]
    elif not (columns := axis_columns(names)):
        columns = measured_columns(table, options)
    if not columns:
        raise ValueError("it has no columns of numbers to use as coordinates")
    return columns


def measured_columns(table: Table, options: Options) -> list[int]:
    """Those of numbers that are no ids or classes, and that no option names."""
    return [
        k
        for k, name in enumerate(table.names)
        if not (options.uses(name) or _is_no_measure(table, k, name))
        and any(map(_STARTS_WITH_A_NUMBER.match, table.grid[:, k]))
    ]


def _is_no_measure(table: Table, column: int, name: str) -> bool:
    """By its name, and by holding no fractions, as "refractive index" does."""
    if name.casefold() in _NOT_COORDINATES:
        return True
    if not (_names_ids(name) or names_classes(name)):
        return False
    return all(
        isinstance(value_of(c), int) or c.isdigit() or not is_number(c) for c in table.cells(column)
    )


def _names_ids(name: str) -> bool:
    return name == "Unnamed: 0" or bool(_ID_WORDS.intersection(words_in(name)[-1:]))


def names_classes(name: str) -> bool:
    return bool(_CATEGORY_WORDS.intersection(words_in(name)[-1:]))


def names_rows(name: str) -> bool:
    """Whether a column of this name usually tells the rows apart."""
    return _names_ids(name) or plain_word(name) in (*ID_NAMES, *_THINGS)


def name_column(table: Table, others: Sequence[int], options: Options) -> int | None:
    """One that is titled like ids, or else the first. Where that holds measures, one of text."""
    named = table.find(ID_NAMES)
    if named is not None and all(table.cells(named)):
        return named
    names = table.names
    texts = [k for k in others if not table.holds_numbers(k)]
    titled = [k for k in others if names_rows(names[k])]
    likeliest = [k for k in texts if k in titled or (k == 0 and not names[0])]
    likeliest += [k for k in texts if k == 0 and not names_classes(names[0])] + titled
    if 0 in others:
        is_measure = 0 not in texts and (
            any(map(is_fraction, table.cells(0))) or _MEASURE_WORDS & {*words_in(names[0])}
        )
        free = [k for k in texts if not (options.uses(names[k]) or names_classes(names[k]))]
        likeliest += free if is_measure else [0]
    return next(filter(table.is_distinct, likeliest), None)


def _without_summary(
    table: Table, columns: Sequence[int], others: Sequence[int]
) -> tuple[Table, list[str]]:
    """Last rows that are called Total or Mean go, if their numbers bear that out."""
    titles: list[str] = []
    for row in range(table.height - 1, 1, -1):
        cells = (table.grid[row, k] for k in others)
        if not (title := next((c for c in cells if _SUMMARY.fullmatch(plain_word(c))), None)):
            break
        titles.insert(0, title)
    if not titles:
        return table, []
    size = table.height - len(titles)
    points, summaries = np.split(table.numbers(columns), [size])
    with np.errstate(over="ignore", invalid="ignore"):
        is_summary = all(
            any(np.allclose(row, of, rtol=0.01) for of in (points.sum(0), points.mean(0)))
            for row in summaries
        )
    place = f"line {table.lines[size]} ({titles[0]})" + " and those below" * (len(titles) > 1)
    if is_summary:
        return table.only_rows(slice(size)), [f"left out {place}, as a summary of the points"]
    return table, [f"read {place} as a point; if it is none, remove it or start it with '# '"]


def _doubts_about_columns(table: Table, columns: list[int], points: FloatArray) -> list[str]:
    first, last = table.described(columns[:1]), table.described(columns[-1:])
    if columns == axis_columns(table.names):
        between = [k for k in range(*sorted(columns[:2]))[1:] if table.holds_numbers(k)]
        if len(between) > 2 or (between and min(columns) > 1):  # As the genes X and Y would be.
            return [f"only {table.described(columns)} were taken as coordinates; {_CHOOSE}"]
        return []
    if len(points) < 3 or len(columns) < 2 or not np.isfinite(points).all():
        return []
    is_whole = ~np.any(points % 1, axis=0)
    rises = np.all(points[1:, 0] > points[:-1, 0])
    is_distinct = len(points) >= 10 and len(np.unique(points[:, 0])) == len(points)
    counts_rows = np.array_equal(points[:, 0] - points[0, 0], np.arange(len(points)))
    stands_apart = is_whole[0] and not is_whole[1:].any() and (rises or is_distinct)
    if columns[0] == 0 and (stands_apart or (counts_rows and is_whole[0] and len(points) >= 10)):
        return [f"the column {first} looks like an id, but was taken as a coordinate; {_CHOOSE}"]
    if len(columns) > 3 and ends_with_sums(points.T):
        return [f"the column {last} holds sums, but was taken as a coordinate; {_CHOOSE}"]
    return []
