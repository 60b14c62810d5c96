"""Geomview's OFF, as text.

trimesh's reader needs the optional keyword and a line for each vertex, ignores the fourth
coordinate of 4OFF, and cuts a concave face into a fan.
"""

import re
from collections.abc import Iterator

import numpy as np

from gromov._base.convert import FloatArray
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._messages import errors_about
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.meshes.polygons import Runs
from gromov.io.meshes.record import mesh_record

# The keyword is optional, and ModelNet's files have no space after it.
_HEADER = re.compile(
    r"\s*(?:(?P<ST>ST)?(?P<C>C)?(?P<N>N)?(?P<w>4)?(?:OFF|nOFF\s*(?P<dimensions>\d+)\s))?"
    r"\s*(?P<vertices>\d+)\s+(?P<faces>\d+)(?:[ \t]+\d+|\s+\d+(?=[ \t]*\n))?(?!\S)"
)


def read_off(member: Member, options: Options) -> Iterator[Record]:
    text = member.text(ignoring="#.*")
    with errors_about("it cannot be read as OFF"):
        if not (header := _HEADER.match(text)):
            raise ValueError("it must be text that starts with the numbers of vertices and faces")
        rows = [row for line in text[header.end() :].split("\n") if (row := line.split())]
        rest = iter(rows)
        try:
            vertices = _vertices(header, rest, len(rows))
            faces = [_face(rest) for _ in range(int(header["faces"]))]
        except StopIteration:
            announced = int(header["vertices"]) + int(header["faces"])
            raise ValueError(
                f"it announces {announced} rows, but is cut short after {len(rows)}"
            ) from None
        record = mesh_record(options, vertices, Runs.of(faces))
    if next(rest, None):
        record.doubts.append("it has more rows than it announces, and those were left out")
    yield record


def _vertices(header: re.Match[str], rows: Iterator[list[str]], row_count: int) -> FloatArray:
    """Line breaks may fall anywhere, but what follows a vertex on a row of its own is a colour."""
    dimensions = int(header["dimensions"] or 3)
    width = dimensions + bool(header["w"])
    count = int(header["vertices"])
    has_a_row_each = row_count >= count + int(header["faces"])
    has_more_than_coordinates = any(header.group("ST", "C", "N"))
    vertices: list[list[str]] = []
    words: list[str] = []
    for _ in range(count):
        while len(words) < width:
            words += next(rows)
        vertices.append(words[:width])
        words = [] if has_a_row_each or has_more_than_coordinates else words[width:]
    if words:
        raise ValueError("its faces must start on a new line")
    numbers = np.array(vertices, dtype=np.float64).reshape(count, width)
    with np.errstate(all="ignore"):  # Graph refuses a point at infinity.
        return numbers[:, :-1] / numbers[:, -1:] if header["w"] else numbers


def _face(rows: Iterator[list[str]]) -> list[str]:
    """Its size, its vertices, and perhaps a colour up to the end of the line."""
    first, *words = next(rows)
    if (size := int(first)) < 0:
        raise ValueError(f"a face has {size} vertices")
    while len(words) < size:
        words += next(rows)
    return words[:size]


OFF = Format("off", "off", read_off)
