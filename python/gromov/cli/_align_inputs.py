"""What `align` reads: each graph with its coordinates and the values to transfer."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gromov
from gromov._base.convert import FloatArray
from gromov.cli._options import graphs_named
from gromov.cli._output import note
from gromov.cli._reading import Reading
from gromov.io._messages import errors_about, listed
from gromov.io._record import Record, look_up
from gromov.io._table import is_fraction, is_number
from gromov.io._together import Input, read_together

_MOST_NOTES = 5


@dataclass(frozen=True)
class Specimen:
    """A graph, and one row or value for each of its nodes.

    Attributes:
        values: Of each attribute to transfer that the file has: real numbers with NaN where one
            is missing, or labels with None.
    """

    graph: gromov.Graph
    points: FloatArray | None
    values: dict[str, NDArray[Any]]
    is_chain: bool


def read_specimens(
    paths: Sequence[Path],
    reading: Reading,
    *,
    names: Sequence[str] | None,
    chains: Sequence[str],
    neighbors: int | None,
    metric: str,
    transfer: Sequence[str],
    needs_features: bool,
) -> list[Specimen]:
    if reading.target or reading.target_table:
        raise ValueError("align uses no targets; --transfer names an attribute of the nodes")
    if neighbors is None and metric != "euclidean":
        raise ValueError(f"--metric {metric} chooses the neighbours, so it needs --neighbors")
    keywords = reading.keywords | {"reserved": transfer}
    if neighbors is not None:
        keywords["structure"] = "euclidean"
    tables_hold = None if neighbors is None else "points"
    if needs_features and reading.features is None:
        tables_hold = "counts"  # No other table has features unless they are named.
    inputs, notes, choices = read_together(
        paths,
        keywords,
        all_models=bool(names),
        tables_hold=tables_hold,
        chains=[[name.strip() for name in each.split(",")] for each in chains],
    )
    for line in [*(f"read {line}" for line in notes[:_MOST_NOTES]), *choices]:
        note(line)
    if notes[_MOST_NOTES:]:
        note(f"gromov info says how the other files were read ({len(notes) - _MOST_NOTES} ways)")
    if names:
        record_of = {graph.name: record for graph, record in inputs}
        chosen = graphs_named(gromov.Dataset(graph for graph, _ in inputs), names)
        inputs = [Input(graph, record_of[graph.name]) for graph in chosen]
    if len(inputs) < 2:
        raise ValueError(f"align takes two graphs or more, not only {inputs[0].graph.name}")
    with errors_about(inputs[-1].graph.name):
        for name in transfer:
            look_up(inputs[-1].record.node_attributes, name, "node attribute")
    _say_what_is_unused(inputs, reading, transfer)
    specimens = []
    for graph, record in inputs:
        with errors_about(graph.name):
            if neighbors is not None:
                graph = _of_neighbours(graph, neighbors, metric, reading.structure)
            specimens.append(_specimen(graph, record, transfer))
    return specimens


def _say_what_is_unused(inputs: Sequence[Input], reading: Reading, transfer: Sequence[str]) -> None:
    is_bare = all(graph.labels is None and graph.features is None for graph, _ in inputs)
    own = [set(record.node_attributes) for _, record in inputs]
    unused = sorted(set.intersection(*own) - {"area", reading.weights, *transfer})
    if unused and is_bare and reading.labels is None and reading.features is None:
        note(f"--labels or --features can add {listed(unused)}")


def _of_neighbours(
    graph: gromov.Graph, neighbors: int, metric: str, structure: str | None
) -> gromov.Graph:
    joined = gromov.Graph.from_points(
        np.asarray(graph.points),
        neighbors=neighbors,
        metric=metric,
        structure=structure or "euclidean",
    )
    return graph._replace(source=joined._source)


def _specimen(graph: gromov.Graph, record: Record, transfer: Sequence[str]) -> Specimen:
    own = {name.casefold() for name in record.node_attributes}
    has_points = record.points is not None and np.isfinite(record.points).all()
    return Specimen(
        graph,
        record.points if has_points else None,
        {name: _values(record, name) for name in transfer if name.casefold() in own},
        is_chain={"residue", "chain"} <= own,
    )


def _values(record: Record, name: str) -> NDArray[Any]:
    """Numbers are real if one has a fraction or the file says so, unless it says that they are
    categories. Otherwise they are labels."""
    found = look_up(record.node_attributes, name, "node attribute")
    values = list(found() if callable(found) else found)
    if any(np.ndim(value) for value in values[:1]):
        raise ValueError(f"its node attribute {name!r} holds vectors, which are not transferred")
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    texts = {value for value in values if isinstance(value, str)} - {"NA"}
    is_real = any(isinstance(value, float) for value in values) or any(map(is_fraction, texts))
    is_categorical = look_up(
        {key: key in record.categorical for key in record.node_attributes}, name, "node attribute"
    )
    if is_categorical or not (is_real and all(map(is_number, texts))):
        return np.array(values, dtype=object)
    try:
        return np.array([None if value == "NA" else value for value in values], dtype=np.float64)
    except ValueError as error:
        raise ValueError(f"its node attribute {name!r} is unclear: {error}") from None


def sampled(specimen: Specimen, size: int, landmarks: Collection[Hashable]) -> Specimen:
    whole = specimen.graph
    keep = [k for k, name in enumerate(whole.node_names) if name in landmarks]
    with errors_about(whole.name):
        graph = gromov.sample(whole._replace(node_names=None), size, keep=keep)
    kept = np.array(graph.node_names)
    return replace(
        specimen,
        graph=graph._replace(node_names=[whole.node_names[k] for k in kept]),
        points=None if specimen.points is None else specimen.points[kept],
        values={name: values[kept] for name, values in specimen.values.items()},
        is_chain=specimen.is_chain and len(graph) == len(whole),
    )
