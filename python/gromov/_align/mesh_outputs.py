"""The picture and the PLY files of aligned meshes."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov._align.aligned import Aligned
from gromov._align.mesh_repair import Indices
from gromov._align.recipe import main_partners
from gromov._align.saving import file_stem
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray
from gromov._base.measurements import made_distinct
from gromov._solve.plan_uses import transfer
from gromov.io.meshes.record import CHANNELS
from gromov.plot._surfaces import Sheet, colours_by_place, draw_surfaces

_PLY_TYPES = {"<f8": "double", "<f4": "float", "<i4": "int", "|u1": "uchar"}
_GREY = 0.82


def draw(faces: Sequence[Indices], figure: Any, stack: Sequence[Aligned]) -> None:
    attribute = next(iter(stack[0].values), None)
    sheets = [
        Sheet(
            own.specimen.name,
            _points(own),
            triangles,
            colours,
            own.values.get(attribute or ""),
            np.where(main_partners(own.plan) < 0, np.nan, own.confidence),
        )
        for own, triangles, colours in zip(stack, faces, _carried(stack, None), strict=True)
    ]
    draw_surfaces(figure, sheets, attribute)


def ply_files(
    faces: Sequence[Indices], stack: Sequence[Aligned]
) -> dict[str, Callable[[Path], object]]:
    stems = made_distinct(file_stem(own.specimen.name) for own in stack)
    colours = _carried(stack, _own_colours(stack[-1].specimen))
    return {
        f"{stem}_aligned.ply": partial(_write_ply, stack[k], faces[k], colours[k])
        for k, stem in enumerate(stems)
    }


def _points(own: Aligned) -> FloatArray:
    points = np.asarray(own.specimen.points if own.moved is None else own.moved)
    return np.pad(points, [(0, 0), (0, 3 - points.shape[1])])


def _own_colours(specimen: Specimen) -> FloatArray | None:
    """From 0 to 1. Files have that range, or one up to 255."""
    if not all(map(specimen.has, CHANNELS)):
        return None
    colours = np.column_stack([specimen.values(name) for name in CHANNELS]).astype(np.float64)
    return (colours / (255 if np.nanmax(colours) > 1 else 1)).clip(0, 1)


def _carried(stack: Sequence[Aligned], last: FloatArray | None) -> list[FloatArray]:
    """The colours of the last mesh on each. By default they tell the places on the last."""
    if last is None:
        last = colours_by_place(_points(stack[-1]), stack[-1].plan.sum(axis=1) > 0)
    colours = [last]
    for own in stack[-2::-1]:
        colours.insert(0, transfer(own.plan, colours[0]))
    return [np.nan_to_num(each, nan=_GREY) for each in colours]


def _write_ply(own: Aligned, faces: Indices, colours: FloatArray, path: Path) -> None:
    columns: dict[str, NDArray[Any]] = {
        **dict(zip("xyz", _points(own).astype("<f8").T, strict=True)),
        **dict(zip(CHANNELS, (255 * colours).round().astype("u1").T, strict=True)),
        "partner": main_partners(own.plan).astype("<i4"),
        "confidence": own.confidence.astype("<f4"),
    }
    header = ["ply", "format binary_little_endian 1.0"]
    for given, values in own.values.items():
        if (name := re.sub(r"\W", "_", given, flags=re.ASCII) or "_") in CHANNELS:
            continue
        while name in columns:
            name = f"transferred_{name}"
        columns[name], labels = _as_numbers(values)
        header += [
            f"comment {name} {k} is {json.dumps(str(text))}" for k, text in enumerate(labels)
        ]
    if own.motion is not None and own.motion.is_mirrored:
        faces = faces[:, ::-1]  # So that the outside stays out.
    header += [
        f"element vertex {len(colours)}",
        *(f"property {_PLY_TYPES[of.dtype.str]} {name}" for name, of in columns.items()),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    vertices = np.empty(len(colours), [(name, of.dtype) for name, of in columns.items()])
    for name, column in columns.items():
        vertices[name] = column
    rows = np.empty(len(faces), [("size", "u1"), ("corners", "<i4", 3)])
    rows["size"], rows["corners"] = 3, faces
    path.write_bytes("\n".join(header).encode("ascii") + vertices.tobytes() + rows.tobytes())


def _as_numbers(values: NDArray[Any]) -> tuple[NDArray[Any], list[Any]]:
    """PLY holds no text, so such labels are numbered, and returned too. A missing one is -1."""
    if values.dtype != object:
        return values.astype("<f8"), []
    labels = sorted({*values} - {None}, key=str)
    if all(isinstance(label, int) and abs(label) < 2**31 for label in labels):
        return np.array([-1 if value is None else value for value in values], "<i4"), []
    numbers = {label: k for k, label in enumerate(labels)}
    return np.array([numbers.get(value, -1) for value in values], "<i4"), labels
