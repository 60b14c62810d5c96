"""Writes GraphML, with a <graph> for each graph and keys that all share."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from numpy.typing import NDArray

from gromov._graph.graph import Graph
from gromov.io.networks.description import data_on_stored_edges, description, stored_edges

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_WRITTEN_NAME = re.compile(r"gromov|length|(label|feature|position)(_\d+)?")
_TYPES = {int: "long", float: "double", str: "string"}
_START = (
    '<?xml version="1.0" encoding="utf-8"?>\n'
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" '
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
    'xsi:schemaLocation="http://graphml.graphdrawing.org/xmlns '
    'http://graphml.graphdrawing.org/xmlns/1.0/graphml.xsd">\n'
)

# The number of the key for each owner, attribute and type.
_Keys = dict[tuple[str, str, str], int]


def is_written_graphml(path: Path) -> bool:
    """Whether it declares gromov's description, and no attribute that another program added."""
    names = set()
    try:
        with _open(path, "rt") as file:
            for line in iter(partial(file.readline, 2**16), ""):
                names.update(re.findall(r'attr\.name="([^"]*)"', line))
                if "<graph " in line:
                    break
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeError):
        return False
    return "gromov" in names and all(map(_WRITTEN_NAME.fullmatch, names))


def write_graphml(graphs: Sequence[Graph], targets: Sequence[Any], path: Path) -> None:
    keys: _Keys = {}
    bodies = ["".join(_lines(*each, keys)) for each in zip(graphs, targets, strict=True)]
    declared = (
        f'<key id="d{number}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
        for (owner, name, kind), number in keys.items()
    )
    with _open(path, "wt") as file:
        file.writelines([_START, *declared, *bodies, "</graphml>\n"])


def _open(path: Path, mode: str) -> Any:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, encoding="utf-8", newline="")


def _lines(graph: Graph, target: Any, keys: _Keys) -> Iterator[str]:
    ids = [quoteattr(_NOT_XML.sub(" ", str(name))) for name in graph.node_names]
    if len(set(ids)) < len(ids):
        ids = [f'"{k}"' for k in range(len(graph))]
    labels = _scalar_columns("label", graph.labels)
    features = _scalar_columns("feature", graph.features)
    _, *on_edges = data_on_stored_edges(graph) or (None, None, None)
    edge_labels, edge_features = map(_scalar_columns, ("label", "feature"), on_edges)
    for label in (
        label for column in (*labels.values(), *edge_labels.values()) for label in column
    ):
        if label == "" or _NOT_XML.search(str(label)):
            raise ValueError(f"GraphML cannot hold the label {label!r}; write a TU folder")
    edges = stored_edges(graph)
    stored = description(
        graph,
        edges,
        target,
        labels=[*labels],
        features=[*features],
        length="length",
        edge_labels=[*edge_labels],
        edge_features=[*edge_features],
    )
    yield f'<graph edgedefault="{"directed" if edges.directed else "undirected"}">\n'
    yield _data("graph", {"gromov": json.dumps(stored)}, keys) + "\n"
    columns = labels | features | _scalar_columns("position", graph.points)
    for k, node in enumerate(ids):
        data = _data("node", {name: values[k] for name, values in columns.items()}, keys)
        yield f"<node id={node}>{data}</node>\n"
    columns = {"length": edges.lengths.tolist()} | edge_labels | edge_features
    for k, (source, end) in enumerate(edges.ends.tolist()):
        data = _data("edge", {name: values[k] for name, values in columns.items()}, keys)
        yield f"<edge source={ids[source]} target={ids[end]}>{data}</edge>\n"
    yield "</graph>\n"


def _data(owner: str, values: Mapping[str, Any], keys: _Keys) -> str:
    return "".join(
        f'<data key="d{keys.setdefault((owner, name, _TYPES[type(value)]), len(keys))}">'
        f"{escape(str(value))}</data>"
        for name, value in values.items()
    )


def _scalar_columns(name: str, values: NDArray[Any] | None) -> dict[str, list[Any]]:
    """GraphML has no vectors."""
    columns = [] if values is None else values.reshape(len(values), -1).T.tolist()
    return {name if len(columns) == 1 else f"{name}_{k}": of for k, of in enumerate(columns)}
