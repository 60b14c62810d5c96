"""SDF and MOL, through RDKit."""

import re
from collections.abc import Iterator

from gromov._adapters.molecules import title
from gromov._adapters.standardize import silence
from gromov._base.extras import import_extra
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io._table import value_of
from gromov.io.molecules.record import molecule_record


def read_sdf(member: Member, options: Options) -> Iterator[Record | ValueError]:
    chem = import_extra("rdkit.Chem", "molecules")
    blocks = re.split(r"(?m)^\$\$\$\$.*\n?", member.text())
    for number, block in enumerate(filter(str.strip, blocks), 1):
        lines = block.split("\n")
        # Three header lines, any of them blank, precede the counts line.
        counts = next((k for k, line in enumerate(lines) if re.search(r"V[23]000\s*$", line)), 3)
        lines = (["", "", "", *lines])[counts:]
        # RDKit cannot give back a property without a name, nor read past it.
        lines = [re.sub(r"^(>.*)<\s*>", r"\1<unnamed>", line) for line in lines]
        supplier = chem.SDMolSupplier()
        with silence():
            supplier.SetData("\n".join([*lines, "", "$$$$", ""]), sanitize=False, removeHs=False)
            molecule = next(iter(supplier), None)
        place = f"molecule {number}" + (f" ({lines[0].strip()})" if lines[0].strip() else "")
        if molecule is None:
            yield ValueError(f"{place}: its block of atoms and bonds is malformed")
        else:
            properties = {
                key: value_of(molecule.GetProp(key).strip()) for key in molecule.GetPropNames()
            }
            yield molecule_record(molecule, place, title(molecule), properties, options)


SDF = Format("sdf", "sdf|sd|mol", read_sdf)
