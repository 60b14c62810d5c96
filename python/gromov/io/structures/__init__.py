"""Formats of atoms in space, without bonds."""

from gromov.io.structures.mmcif import MMCIF
from gromov.io.structures.pdb import PDB
from gromov.io.structures.xyz import XYZ

FORMATS = (PDB, MMCIF, XYZ)
