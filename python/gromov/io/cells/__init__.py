"""Formats of cells or spots with their genes."""

from gromov.io.cells.counts import COUNTS
from gromov.io.cells.h5ad import H5AD
from gromov.io.cells.tenx import TENX

FORMATS = (COUNTS, H5AD, TENX)
