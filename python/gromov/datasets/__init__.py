"""Graphs to try the library on."""

from gromov.datasets._generators import community_graphs, noisy_cycles

__all__ = [
    "community_graphs",
    "noisy_cycles",
]
