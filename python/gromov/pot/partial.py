"""The functions of POT's `ot.partial` that have moved to `ot.gromov`."""

from gromov.pot._partial import (
    entropic_partial_gromov_wasserstein,
    entropic_partial_gromov_wasserstein2,
    partial_gromov_wasserstein,
    partial_gromov_wasserstein2,
)

__all__ = [
    "entropic_partial_gromov_wasserstein",
    "entropic_partial_gromov_wasserstein2",
    "partial_gromov_wasserstein",
    "partial_gromov_wasserstein2",
]
