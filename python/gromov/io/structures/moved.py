"""One model of a PDB or mmCIF file with all its atoms moved, and otherwise as it was.

What describes the old frame is left out: the crystal's cell, and the operators of symmetry and of
assemblies.
"""

import codecs
import re

import numpy as np

from gromov._base.convert import FloatArray
from gromov._base.extras import import_extra
from gromov.io.structures.pdb import models_of

_OLD_RECORDS = re.compile(r"CRYST1|SCALE|ORIGX|MTRIX|REMARK (290|350)|NUMMDL|MASTER|MODEL|END|SIG")
_OLD_CATEGORIES = re.compile(
    r"_(cell|symmetry|space_group\w*|atom_sites|database_pdb_matrix|struct_ncs_oper"
    r"|pdbx_struct_(oper_list|assembly\w*))\."
)
# The six entries of an atom's ellipsoid, in the order of both formats.
_ROWS, _COLUMNS = (0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)


def is_mmcif(data: bytes) -> bool:
    return re.search(r"(?im)^\s*_atom_site\.", _text(data)) is not None


def moved_file(data: bytes, model: int, rotation: FloatArray, translation: FloatArray) -> bytes:
    """`model` counts from 0, as `read` finds the models."""
    move = _moved_mmcif if is_mmcif(data) else _moved_pdb
    return move(_text(data), model, rotation, translation).encode(errors="surrogateescape")


def _text(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", "surrogateescape")
    return re.sub(r"\r\r?\n|\r", "\n", text)


def _turned_ellipsoids(entries: FloatArray, rotation: FloatArray) -> FloatArray:
    full = np.empty((*entries.shape[:-1], 3, 3))
    full[..., _ROWS, _COLUMNS] = full[..., _COLUMNS, _ROWS] = entries
    return (rotation @ full @ rotation.T)[..., _ROWS, _COLUMNS]


def _moved_pdb(text: str, model: int, rotation: FloatArray, translation: FloatArray) -> str:
    lines, kept = text.split("\n"), []
    start, end = [*models_of(text), len(lines)][model : model + 2]
    for k, line in enumerate(lines):
        keyword = line[:10].upper()
        is_of_a_model = keyword.startswith(("ATOM", "HETATM", "ANISOU", "TER"))
        if not line or _OLD_RECORDS.match(keyword) or (is_of_a_model and not start <= k < end):
            continue
        if keyword.startswith(("ATOM", "HETATM")):
            point = rotation @ [float(line[at : at + 8]) for at in (30, 38, 46)] + translation
            line = line[:30] + "".join(f"{value:8.3f}"[:8] for value in point) + line[54:]
        elif keyword.startswith("ANISOU"):
            fields = [line[at : at + 7] for at in range(28, 70, 7)]
            if not all(re.fullmatch(r" *-?[0-9]+", field) for field in fields):
                continue
            entries = _turned_ellipsoids(np.array(fields, float), rotation)
            line = line[:28] + "".join(f"{round(value):7}" for value in entries) + line[70:]
        kept.append(line)
    return "\n".join([*kept, "END", ""])


def _moved_mmcif(text: str, model: int, rotation: FloatArray, translation: FloatArray) -> str:
    cif = import_extra("gemmi", "proteins").cif
    document = cif.read_string(text)
    block, number = [
        (block, number)
        for block in document
        if block.find_values("_atom_site.Cartn_x")
        for number in dict.fromkeys(block.find_values("_atom_site.pdbx_PDB_model_num")) or [None]
    ][model]
    for category in block.get_mmcif_category_names():
        if _OLD_CATEGORIES.match(category.lower()):
            block.find_mmcif_category(category).erase()

    def keep_rows(category: str, column: str, values: set[str | None]) -> None:
        wanted = [value in values for value in block.find_values(category + column)]
        if not all(wanted):
            table = block.get_mmcif_category(category, raw=True)
            rows = np.flatnonzero(wanted)
            kept = {name: [own[row] for row in rows] for name, own in table.items()}
            block.set_mmcif_category(category, kept, raw=True)

    keep_rows("_atom_site.", "pdbx_PDB_model_num", {number})
    keep_rows("_atom_site_anisotrop.", "id", {*block.find_values("_atom_site.id")})
    groups = [[f"_atom_site.Cartn_{axis}" for axis in "xyz"]] + [
        [f"{prefix}[{i + 1}][{j + 1}]" for i, j in zip(_ROWS, _COLUMNS, strict=True)]
        for letter in "UB"
        for prefix in (f"_atom_site_anisotrop.{letter}", f"_atom_site.aniso_{letter}")
    ]
    for columns in filter(all, ([*map(block.find_values, tags)] for tags in groups)):
        old = np.transpose([[*map(cif.as_number, column)] for column in columns])
        is_point = len(columns) == 3
        new = old @ rotation.T + translation if is_point else _turned_ellipsoids(old, rotation)
        for column, values in zip(columns, new.T.tolist(), strict=True):
            for row, value in enumerate(values):
                column[row] = "?" if np.isnan(value) else f"{value:.{3 if is_point else 4}f}"
    return str(block.as_string())
