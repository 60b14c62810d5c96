"""Formats of cells or spots with their genes."""

from gromov.io.cells.counts import COUNTS
from gromov.io.cells.h5ad import H5AD

FORMATS = (COUNTS, H5AD)
