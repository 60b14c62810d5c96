"""The functions of POT's `ot.lp`."""

from gromov.pot._emd import emd, emd2

__all__ = ["emd", "emd2"]
