"""Graphs, datasets, and their conversion from and to other libraries."""
