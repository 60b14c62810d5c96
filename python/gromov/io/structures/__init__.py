"""Formats of atoms in space, without bonds."""

from gromov.io.structures.proteins import MMCIF, PDB
from gromov.io.structures.xyz import XYZ

FORMATS = (PDB, MMCIF, XYZ)
