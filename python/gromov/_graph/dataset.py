"""What `read` returns."""

import numbers
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gromov._base.convert import read_only
from gromov._graph.display import dataset_html
from gromov._graph.graph import Graph, native_graphs


class Dataset(Sequence[Graph]):
    """A sequence of graphs with their names and, where they have any, their targets.

    An integer or a name selects a graph. A slice, a list of positions or a mask selects a smaller
    dataset, whose targets stay aligned.
    """

    def __init__(self, graphs: Iterable[Graph], *, targets: ArrayLike | None = None) -> None:
        self._graphs = tuple(graphs)
        native_graphs(self._graphs, "graphs")
        self._attributes: dict[str, dict[str, str | None]] = {}  # For `gromov info`.
        self._notes: list[str] = []  # What `read` inferred, for the command line.
        self._holds_molecules = False
        self._targets = None if targets is None else read_only(np.array(targets, ndmin=1))
        if self._targets is not None and len(self._targets) != len(self):
            raise ValueError(f"targets has {len(self._targets)} entries for {len(self)} graphs")

    @property
    def targets(self) -> NDArray[Any] | None:
        """One class or value per graph, or None."""
        return self._targets

    @property
    def names(self) -> list[str]:
        """One per graph. A graph without a name goes by its position."""
        return [str(k) if graph.name is None else graph.name for k, graph in enumerate(self)]

    @cached_property
    def _positions(self) -> dict[str, int]:
        """Of graphs that share a name, the first."""
        return {name: k for k, name in reversed(list(enumerate(self.names)))}

    @overload
    def __getitem__(self, key: int | str) -> Graph: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> "Dataset": ...
    def __getitem__(self, key: Any) -> "Graph | Dataset":
        if isinstance(key, str):
            key = self._positions[key]
        if isinstance(key, numbers.Integral):
            return self._graphs[int(key)]
        chosen = np.arange(len(self))[key]
        targets = None if self._targets is None else self._targets[chosen]
        return Dataset((self._graphs[k] for k in chosen), targets=targets)

    def __iter__(self) -> Iterator[Graph]:
        return iter(self._graphs)

    def __len__(self) -> int:
        return len(self._graphs)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} graphs{'' if self._targets is None else ' with targets'}>"

    def _repr_html_(self) -> str:
        return dataset_html(self)
