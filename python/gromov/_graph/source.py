"""What a graph's structure is computed from."""

from dataclasses import dataclass
from typing import Any

from gromov import _core
from gromov._base.convert import FloatArray, as_choice
from gromov._base.edges import Edges


@dataclass(frozen=True, eq=False, kw_only=True)
class Source:
    """Edges, points, or neither for a graph that was given its matrix. With both, the edges make
    the structure, and the points only place the nodes.

    Attributes:
        structure: "matrix", or the `structure` argument that makes the matrix from edges or points.
    """

    structure: str = "matrix"
    edges: Edges | None = None
    unreachable: float | None = None
    points: FloatArray | None = None

    def native(self, nodes: _core.NodeData) -> _core.Graph:
        """The extension's graph of these edges or points."""
        if self.edges is not None:
            return _core.Graph.from_edges(
                self.edges.size,
                self.edges.ends,
                self.edges.lengths,
                structure=as_choice(self.structure, _core.EdgeStructure, "structure"),
                directed=self.edges.directed,
                unreachable=self.unreachable,
                nodes=nodes,
            )
        assert self.points is not None
        metric = as_choice(self.structure, _core.PointMetric, "structure")
        return _core.Graph.from_points(self.points, metric, nodes)


def stored_source(source: Source | FloatArray) -> dict[str, Any]:
    """As pickles hold it: in built-in and NumPy types, so that they name no private class."""
    if not isinstance(source, Source):
        return {"matrix": source}
    if source.edges is None:
        return {"points": source.points, "structure": source.structure}
    return {
        "edges": tuple(source.edges),
        "structure": source.structure,
        "unreachable": source.unreachable,
        **({} if source.points is None else {"points": source.points}),
    }


def restored_source(stored: dict[str, Any]) -> Source | FloatArray:
    if "matrix" in stored:
        return stored["matrix"]
    return Source(
        structure=stored["structure"],
        edges=Edges(*stored["edges"]) if "edges" in stored else None,
        unreachable=stored.get("unreachable"),
        points=stored.get("points"),
    )
