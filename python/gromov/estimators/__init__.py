"""scikit-learn estimators on lists of graphs. `gromov` imports them on first use."""

from gromov.estimators._svc import GraphSVC

__all__ = [
    "GraphSVC",
]
