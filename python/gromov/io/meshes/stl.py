"""STL, binary or text, through trimesh."""

import io
from collections.abc import Iterator

import numpy as np

from gromov._base.extras import import_extra
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.meshes.polygons import Runs
from gromov.io.meshes.record import first_copies, mesh_record

_HEADER_BYTES, _TRIANGLE_BYTES = 84, 50


def read_stl(member: Member, options: Options) -> Iterator[Record]:
    stl, data = import_extra("trimesh.exchange.stl", "meshes"), member.bytes()
    announced = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    if len(data) == _HEADER_BYTES + _TRIANGLE_BYTES * announced:
        loaded = stl.load_stl_binary(io.BytesIO(data))
    elif b"\0" in data[:_HEADER_BYTES] and member.encoding is None:
        raise ValueError(f"it announces {announced} triangles, but has {len(data)} bytes")
    else:
        # Without the names of its solids, which may hold any word.
        text = member.text(ignoring=r"(?i)(?<=solid)[ \t].*").lower()
        announced = text.count("endfacet")
        try:
            loaded = stl.load_stl_ascii(io.BytesIO(text.encode()))
        except ValueError as error:
            raise ValueError(f"it cannot be read as STL: {error}") from None
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    corners = np.vstack([np.empty((0, 3)), *(solid["vertices"] for solid in solids)])
    if len(corners) != 3 * announced or not announced:
        raise ValueError("it holds no whole solid of triangles, or it is cut short")
    # STL repeats a vertex in each of its triangles, and does not number them.
    distinct, numbers = np.unique(first_copies(corners), return_inverse=True)
    yield mesh_record(options, corners[distinct], Runs(numbers, np.full(announced, 3)))


STL = Format("stl", "stl", read_stl)
