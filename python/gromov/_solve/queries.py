"""What is looked up among graphs: other graphs, or SMILES strings."""

from collections.abc import Iterable, Sequence

from gromov._graph.graph import Graph

Queries = Graph | str | Iterable[Graph | str]


def as_queries(queries: Queries, graphs: Sequence[Graph]) -> Iterable[Graph]:
    """Each string becomes a molecule that is described as the first graph is."""
    given = [queries] if isinstance(queries, Graph | str) else queries
    if not isinstance(given, Iterable) or hasattr(given, "is_multigraph"):
        return given  # type: ignore[return-value]  # The caller says what is wrong with it.
    return [_molecule(query, graphs) if isinstance(query, str) else query for query in given]


def _molecule(smiles: str, graphs: Sequence[Graph]) -> Graph:
    if not graphs or not (keywords := graphs[0]._recipe_keywords):
        raise ValueError(
            f"the query {smiles!r} is text, but the graphs are not molecules as they come from "
            "SMILES, SDF or RDKit; build it with Graph.from_smiles and their options"
        )
    keywords.setdefault("preset", None)
    return Graph.from_smiles(smiles, **keywords)
