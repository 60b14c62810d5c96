"""Formats of atoms with their bonds."""

from gromov.io.molecules.mol2 import MOL2
from gromov.io.molecules.sdf import SDF
from gromov.io.molecules.smiles import SMILES

FORMATS = (SDF, MOL2, SMILES)
