"""Formats of surfaces and skeletons, whose edges have their true length."""

from gromov.io.meshes.obj import OBJ
from gromov.io.meshes.off import OFF
from gromov.io.meshes.ply import PLY
from gromov.io.meshes.stl import STL
from gromov.io.meshes.swc import SWC

FORMATS = (OFF, OBJ, PLY, STL, SWC)
