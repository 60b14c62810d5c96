"""Optimal transport costs as differentiable PyTorch losses.

Each function returns the `cost` of its namesake in `gromov`: a scalar for one pair, or a vector
where an argument is a batch. A batch is a list, whose items may differ in size, or a tensor with
one more dimension in front. An argument that is no batch serves every pair.
"""

from gromov._base import extras as _extras

_extras.import_extra("torch", "torch")

from gromov.torch._clouds import (  # noqa: E402
    sliced_gromov_wasserstein,
    sliced_wasserstein,
    wasserstein,
)
from gromov.torch._graphs import Graph, fused_gromov_wasserstein, gromov_wasserstein  # noqa: E402

__all__ = [
    "Graph",
    "fused_gromov_wasserstein",
    "gromov_wasserstein",
    "sliced_gromov_wasserstein",
    "sliced_wasserstein",
    "wasserstein",
]
