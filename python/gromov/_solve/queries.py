"""What is looked up among graphs: other graphs, or SMILES strings."""

from collections.abc import Iterable, Sequence

from gromov._graph.graph import Graph
from gromov._graph.molecules import ATOM_LABELS

Queries = Graph | str | Iterable[Graph | str]


def as_queries(queries: Queries, graphs: Sequence[Graph]) -> Iterable[Graph]:
    """Each string becomes a molecule that is described as the graphs are."""
    given = [queries] if isinstance(queries, Graph | str) else queries
    if not isinstance(given, Iterable) or hasattr(given, "is_multigraph"):
        return given  # type: ignore[return-value]  # The caller says what is wrong with it.
    return [_molecule(query, graphs) if isinstance(query, str) else query for query in given]


def _molecule(smiles: str, graphs: Sequence[Graph]) -> Graph:
    # A molecule of one atom does not show whether bonds are labelled.
    like = next((graph for graph in graphs if len(graph) > 1), graphs[0] if graphs else None)
    labels = None if like is None else like.labels
    if like is not None and labels is not None and like._source.structure == "shortest_path":
        first = labels.reshape(len(like), -1)[0]
        edges = like._edges
        has_plain_edges = like.edge_features is None and edges and (edges.lengths == 1).all()
        is_plain = has_plain_edges and like.features is None and like._weights is None
        if is_plain and isinstance(first[0], str) and len(first) in (1, len(ATOM_LABELS)):
            return Graph.from_smiles(
                smiles,
                preset=None if len(first) == 1 else "chemistry",
                edge_labels=[] if like.edge_labels is None and len(like) > 1 else None,
                unreachable=like._source.unreachable,
            )
    raise ValueError(
        f"the query {smiles!r} is text, but the graphs are not molecules as read by default or "
        "with the preset; build it with Graph.from_smiles and their options"
    )
