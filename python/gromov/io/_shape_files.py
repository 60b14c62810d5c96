"""Meshes and neurons: graphs with coordinates, whose edges have their true length."""

import io
import re
from collections.abc import Iterator

import numpy as np

from gromov._base.extras import import_extra
from gromov.io._cells import parse_table
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record, distances_along


def read_mesh(member: Member, options: Options) -> Iterator[Record]:
    trimesh = import_extra("trimesh", "meshes")
    kind = options.format or member.suffix[1:]
    data = member.bytes() if kind == "ply" else member.text().encode()
    if kind == "obj":  # trimesh would make a part of each material, and number its vertices anew.
        data = re.sub(rb"(?m)^[ \t]*usemtl\b.*", b"", data)
    try:
        loaded = trimesh.load(
            io.BytesIO(data), kind, process=False, maintain_order=True, skip_materials=True
        )
        _require_whole(data, kind)
        if isinstance(loaded, trimesh.Scene):
            loaded = loaded.to_geometry()
        vertices = np.array(loaded.vertices, dtype=np.float64)
        faces = np.array(getattr(loaded, "faces", []), dtype=np.int64).reshape(-1, 3)
    except MemoryError:
        raise
    except Exception as error:  # On a malformed file trimesh raises errors of many types.
        raise ValueError(f"it cannot be read as {kind.upper()}: {error}") from None
    if len(faces) == 0:
        yield Record(len(vertices), points=vertices)
        return
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise ValueError(f"a face names a vertex that is not among the {len(vertices)} vertices")
    # Files repeat a vertex along seams of texture or shading, which would cut the surface there.
    points, first, merged = np.unique(
        vertices[faces.ravel()], axis=0, return_index=True, return_inverse=True
    )
    sides = merged.reshape(-1, 3)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    names = faces.ravel()[first]
    order = np.argsort(names)
    ends = np.unique(np.sort(np.argsort(order)[sides], axis=1), axis=0)
    yield Record(
        len(points),
        ends,
        points[order],
        node_names=names[order].tolist(),
        edge_attributes={"length": distances_along(points[order], ends)},
        defaults=Options(length="length"),
    )


def _require_whole(data: bytes, kind: str) -> None:
    """trimesh takes a text file that ends among its faces for a smaller mesh."""
    if kind == "off":
        head, _, body = re.sub(rb"#.*", b"", data).partition(b"OFF")[2].lstrip().partition(b"\n")
        counts = head.split()[:2]
    elif kind == "ply" and re.match(rb"\S+\s+format ascii", data):
        head, _, body = data.partition(b"end_header")
        counts = re.findall(rb"(?m)^element\s+\S+\s+(\d+)", head)
    else:
        return
    announced, found = sum(map(int, counts)), sum(bool(row.strip()) for row in body.splitlines())
    if found < announced:
        raise ValueError(f"it announces {announced} rows, but is cut short after {found}")


def read_swc(member: Member, options: Options) -> Iterator[Record]:
    text = "\n".join(line.partition("#")[0] for line in member.text().split("\n"))
    table = parse_table(text)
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
            raise ValueError(f"line {table.lines[k]} repeats the id {table.rows[k][0]}")
    for k, parent in enumerate(parents):
        if parent not in position and parent > 0:
            raise ValueError(
                f"line {table.lines[k]}: no point has the parent's id {table.rows[k][6]}"
            )
    links = [(k, position[parent]) for k, parent in enumerate(parents) if parent in position]
    ends = np.array(links, dtype=np.int32).reshape(-1, 2)
    yield Record(
        len(ids),
        ends,
        points,
        node_names=table.keys(0),
        node_attributes={"type": table.values(1), "radius": table.values(5)}
        | dict(zip("xyz", points.T, strict=True)),
        edge_attributes={"length": distances_along(points, ends)},
        defaults=Options(length="length"),
    )
