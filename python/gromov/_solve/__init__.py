"""The options of the solvers, and a thin wrapper for each of them."""
