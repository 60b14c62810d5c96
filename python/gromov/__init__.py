"""Compare, match, average, cluster and classify graphs and point clouds by optimal transport."""

from gromov._graph import Graph
from gromov._sliced import (
    SlicedPairwiseResult,
    SlicedResult,
    sliced_gromov_wasserstein,
    sliced_pairwise,
    sliced_wasserstein,
)
from gromov.io._dataset import Dataset
from gromov.io._read import read

__version__ = "0.1.0"

__all__ = [
    "Dataset",
    "Graph",
    "SlicedPairwiseResult",
    "SlicedResult",
    "read",
    "sliced_gromov_wasserstein",
    "sliced_pairwise",
    "sliced_wasserstein",
]
