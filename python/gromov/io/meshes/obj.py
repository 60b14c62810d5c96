"""Wavefront OBJ.

trimesh's reader counts negative numbers from the file's last vertex and not from the latest, drops
lines, fails where faces mix the forms v/vt and v//vn, and cuts a concave face into a fan.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.meshes.polygons import Runs
from gromov.io.meshes.record import CHANNELS, mesh_record

# Comments, and the names of objects, groups and materials.
_IGNORED = r"#.*|^[ \t]*(?:[og]|usemtl|mtllib)[ \t].*"


def read_obj(member: Member, options: Options) -> Iterator[Record]:
    vertices: list[tuple[float, float, float]] = []
    elements: dict[str, list[list[int]]] = {"f": [], "l": [], "p": []}
    strangers: list[str] = []
    colours: list[list[str]] = []
    for number, (keyword, *words) in _statements(member.text(ignoring=_IGNORED)):
        try:
            if keyword == "v":
                x, y, z = map(float, words[:3])
                vertices.append((x, y, z))
                colours += [words[3:6]] * (len(words) >= 6)
            elif keyword in elements:
                elements[keyword].append([_vertex(word, len(vertices)) for word in words])
            elif keyword in ("curv", "surf", "call") or not re.fullmatch(r"[a-z]\w*", keyword):
                strangers.append(f"line {number} ({keyword})")
        except ValueError:
            wanted = "three coordinates" if keyword == "v" else "vertex numbers from 1"
            raise ValueError(
                f"line {number}: in OBJ, {keyword} takes {wanted}, not {' '.join(words)!r}"
            ) from None
    lines = Runs.of([*elements["l"], *([k] for points in elements["p"] for k in points)])
    record = mesh_record(options, np.reshape(vertices, (-1, 3)), Runs.of(elements["f"]), lines)
    if len(colours) == len(vertices):
        with suppress(ValueError):  # What follows the coordinates need not be a colour.
            record.node_attributes |= zip(CHANNELS, np.array(colours, float).T, strict=True)
    if strangers:
        record.doubts.append(f"only v, f, l and p are read, and not {strangers[0]}")
    yield record


def _statements(text: str) -> Iterator[tuple[int, list[str]]]:
    """The words of each line. A backslash at its end continues it."""
    words: list[str] = []
    for number, line in enumerate(f"{text}\n".split("\n"), 1):
        line = line.rstrip()
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield number, words
            words = []


def _vertex(word: str, vertices_so_far: int) -> int:
    """From v, v/vt, v//vn or v/vt/vn. A negative v counts back from the latest vertex."""
    number = int(word.partition("/")[0])
    if number == 0:
        raise ValueError(word)
    return number - 1 if number > 0 else vertices_so_far + number


OBJ = Format("obj", "obj", read_obj)
