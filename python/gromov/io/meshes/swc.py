"""Neurons as SWC: trees with coordinates, whose edges have their true length.

None of the libraries that gromov uses reads this format, which is a plain table.
"""

import re
from collections.abc import Iterator

import numpy as np

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record, distances_along
from gromov.io._table_text import parse_table


def read_swc(member: Member, options: Options) -> Iterator[Record]:
    text = member.text(ignoring="#.*")
    is_spaced = re.search(r"(?m)^[ \t]*[\d.]+[ \t]+[-\d.]+[ \t]", text) is not None
    table = parse_table(text, separator=" " if is_spaced else None)
    table = table.with_header_above_numbers() or table
    if table.width < 7:
        raise ValueError(
            f"it has {table.width} columns, but SWC has 7: id, type, x, y, z, radius and parent"
        )
    numbers = table.numbers([0, 6, 2, 3, 4])
    if not (finite := np.isfinite(numbers).all(axis=1)).all():
        raise ValueError(f"line {table.lines[finite.argmin()]} holds a number that is not finite")
    ids, parents, points = numbers[:, 0].tolist(), numbers[:, 1].tolist(), numbers[:, 2:]
    position: dict[float, int] = {}
    for k, point in enumerate(ids):
        if position.setdefault(point, k) != k:
            raise ValueError(f"line {table.lines[k]} repeats the id {table.grid[k, 0]}")
    for k, parent in enumerate(parents):
        if parent not in position and parent > 0:
            raise ValueError(
                f"line {table.lines[k]}: no point has the parent's id {table.grid[k, 6]}"
            )
    links = [(k, position[parent]) for k, parent in enumerate(parents) if parent in position]
    ends = np.array(links, dtype=np.int32).reshape(-1, 2)
    lengths = distances_along(points, ends)
    record = Record(
        len(ids),
        ends,
        points,
        node_names=table.keys(0),
        node_attributes={"type": table.values(1), "radius": table.values(5)}
        | dict(zip("xyz", points.T, strict=True)),
        edge_attributes={"length": lengths},
        extents=np.bincount(ends.ravel(), np.repeat(lengths / 2, 2), len(ids)).astype(np.float64),
        defaults=Options(length="length"),
    )
    record.notes += table.skipped_note()
    yield record


SWC = Format("swc", "swc", read_swc)
