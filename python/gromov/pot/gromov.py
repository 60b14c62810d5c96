"""The functions of POT's `ot.gromov`."""

from gromov.pot._barycenters import fgw_barycenters, gromov_barycenters
from gromov.pot._pairs import (
    fused_gromov_wasserstein,
    fused_gromov_wasserstein2,
    gromov_wasserstein,
    gromov_wasserstein2,
)

__all__ = [
    "fgw_barycenters",
    "fused_gromov_wasserstein",
    "fused_gromov_wasserstein2",
    "gromov_barycenters",
    "gromov_wasserstein",
    "gromov_wasserstein2",
]
