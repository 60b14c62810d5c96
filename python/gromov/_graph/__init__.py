"""Graphs and datasets."""

# Pickles of release 0.1.0 name gromov._graph.Graph.
from gromov._graph.graph import Graph as Graph
