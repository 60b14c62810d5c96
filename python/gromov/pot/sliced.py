"""The function of POT's `ot.sliced`."""

from gromov.pot._sliced import sliced_wasserstein_distance

__all__ = ["sliced_wasserstein_distance"]
