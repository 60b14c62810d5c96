"""A graph as a file holds it, before options choose among its attributes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov._graph import Graph


@dataclass
class Record:
    name: str
    size: int
    ends: NDArray[np.integer]
    node_attributes: dict[str, Any] = field(default_factory=dict)
    target: Any = None

    def graph(self, structure: str, unreachable: float | None) -> Graph:
        return Graph.from_edges(
            self.ends,
            size=self.size,
            structure=structure,
            unreachable=unreachable,
            features=self.node_attributes.get("attributes"),
            labels=self.node_attributes.get("labels"),
            name=self.name,
        )
