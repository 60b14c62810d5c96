"""Compare, match, average, cluster and classify graphs and point clouds by optimal transport."""

from gromov._graph import Graph

__version__ = "0.1.0"

__all__ = [
    "Graph",
]
