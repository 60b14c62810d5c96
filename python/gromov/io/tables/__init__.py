"""Tables and arrays that hold edges, points or a matrix."""

from gromov.io.tables.arrays import NPY, NPZ
from gromov.io.tables.matrix_market import MATRIX_MARKET
from gromov.io.tables.text import ADJACENCY, EDGES, MATRIX, POINTS, TABLE
from gromov.io.tables.workbooks import WORKBOOK

FORMATS = (EDGES, POINTS, MATRIX, ADJACENCY, TABLE, NPY, NPZ, MATRIX_MARKET, WORKBOOK)
