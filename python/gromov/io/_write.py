"""Graphs to GraphML and to the TU format."""

import gzip
import json
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gromov._base.atomic import atomic_path, scratch_beside
from gromov._base.edges import Edges
from gromov._graph.dataset import Dataset
from gromov._graph.graph import Graph
from gromov.io._options import StrPath
from gromov.io.networks.description import data_on_stored_edges, description, stored_edges
from gromov.io.networks.graphml_writer import write_graphml
from gromov.io.networks.tu import PART


def write(
    graphs: Graph | Iterable[Graph], path: StrPath, *, targets: ArrayLike | None = None
) -> None:
    """Saves one graph or many, so that `read` gives them back whole and other programs read them.

    Args:
        path: NAME.graphml or NAME.graphml.gz for GraphML; NAME.zip, or a name without an extension,
            for a TU archive or folder. The output appears whole or not at all.
        targets: One per graph. By default those of a `Dataset`.
    """
    if targets is None and isinstance(graphs, Dataset):
        targets = graphs.targets
    dataset = Dataset([graphs] if isinstance(graphs, Graph) else graphs, targets=targets)
    if not dataset:
        raise ValueError("graphs is empty, so there is nothing to write")
    path = Path(path).expanduser()
    if path.name.lower().endswith((".graphml", ".graphml.gz")):
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        with atomic_path(path) as draft, opener(draft, "wt", encoding="utf-8", newline="") as file:
            write_graphml(dataset, _targets(dataset), file)
    elif path.suffix.lower() == ".zip":
        with atomic_path(path) as draft:
            _write_tu(dataset, draft.parent / "content" / path.stem)
            archive = shutil.make_archive(
                str(draft.parent / "packed"), "zip", draft.parent / "content"
            )
            shutil.move(archive, draft)
    elif not path.suffix or path.is_dir():
        _replace_tu_folder(dataset, path.resolve())
    else:
        raise ValueError(f"cannot write {path}: give a .graphml file, a .zip or a folder")


def _targets(dataset: Dataset) -> list[Any]:
    return [None] * len(dataset) if dataset.targets is None else dataset.targets.tolist()


def _replace_tu_folder(dataset: Dataset, folder: Path) -> None:
    if folder.exists():
        names = [file.name for file in folder.iterdir()] if folder.is_dir() else [""]
        parts = (PART.fullmatch(name) for name in names)
        is_ours = all(part and part[1] == folder.name for part in parts)
        if names and not (is_ours and f"{folder.name}_gromov.json" in names):
            raise ValueError(f"cannot write {folder}: it exists and holds something else")
    with scratch_beside(folder) as scratch:
        _write_tu(dataset, draft := scratch / "new" / folder.name)
        if folder.exists():
            folder.rename(scratch / "old")
        draft.rename(folder)


def _write_tu(dataset: Dataset, folder: Path) -> None:
    edges = [stored_edges(graph) for graph in dataset]
    arcs = [e if e.directed else _in_both_directions(e).distinct() for e in edges]
    sizes = [len(graph) for graph in dataset]
    first_ids = np.cumsum([1, *sizes[:-1]])
    labels, label_values = _as_codes(_stacked([graph.labels for graph in dataset], "labels"))
    features = _stacked([graph.features for graph in dataset], "features")
    lengths = np.concatenate([e.lengths for e in arcs])
    edge_labels, edge_features = _edge_tables(dataset)
    edge_labels, edge_label_values = _as_codes(edge_labels)
    has_lengths = bool(np.any(lengths != 1))
    has_both = has_lengths and edge_features is not None
    numbers = [lengths] * has_lengths + ([] if edge_features is None else [edge_features])
    tables = {
        "A": np.vstack([e.ends + first for e, first in zip(arcs, first_ids, strict=True)]),
        "graph_indicator": np.repeat(np.arange(1, len(dataset) + 1), sizes),
        "node_labels": labels,
        "node_attributes": features,
        "edge_labels": edge_labels,
        "edge_attributes": np.column_stack(numbers) if numbers else None,
    }
    if dataset.targets is not None:
        is_real = dataset.targets.dtype.kind == "f"
        tables["graph_attributes" if is_real else "graph_labels"] = (
            dataset.targets if is_real else _as_codes(dataset.targets)[0]
        )
    attributes: dict[str, Any] = {
        "labels": None if labels is None else ["labels"],
        "features": None if features is None else ["attributes"],
        "length": "length" if has_both else "attributes" if has_lengths else None,
        "edge_labels": None if edge_labels is None else ["labels"],
        "edge_features": None if edge_features is None else ["attributes"],
    }
    described = zip(dataset, edges, _targets(dataset), strict=True)
    graphs = [description(*each, **attributes) for each in described]
    version = max(graph["version"] for graph in graphs)
    stored = {"version": version, "label_values": label_values, "graphs": graphs}
    if version > 1:
        stored |= {"edge_label_values": edge_label_values, "length_comes_first": has_both}
    folder.mkdir(parents=True)
    (folder / f"{folder.name}_gromov.json").write_text(json.dumps(stored), encoding="ascii")
    for part, values in tables.items():
        if values is not None:
            style = "%.17g" if values.dtype.kind == "f" else "%d"
            np.savetxt(folder / f"{folder.name}_{part}.txt", values, style, delimiter=", ")


def _edge_tables(dataset: Dataset) -> list[NDArray[Any] | None]:
    """The labels and the features of all arcs, if all arcs have such rows."""
    found = []
    for graph in dataset:
        if data := data_on_stored_edges(graph):
            rows = np.arange(len(data.edges.ends))
            if not data.edges.directed:
                rows = _in_both_directions(data.edges).distinct_rows() % len(rows)
            found.append(data.taken(data.edges, rows))
        elif graph._edge_data or len(stored_edges(graph).ends):
            return [None, None]
    return [
        _stacked([data.labels for data in found], "edge labels") if found else None,
        _stacked([data.features for data in found], "edge features") if found else None,
    ]


def _in_both_directions(edges: Edges) -> Edges:
    both = np.vstack([edges.ends, edges.ends[:, ::-1]])
    return Edges(edges.size, both, np.tile(edges.lengths, 2), directed=True)


def _stacked(arrays: Sequence[Any], name: str) -> NDArray[Any] | None:
    widths = {0 if array is None else array[:1].size for array in arrays}
    if len(widths) > 1:
        raise ValueError(
            f"a TU dataset needs as many columns of {name} in every graph; write GraphML"
        )
    return None if 0 in widths else np.vstack([array.reshape(len(array), -1) for array in arrays])


def _as_codes(values: NDArray[Any] | None) -> tuple[NDArray[Any] | None, list[Any] | None]:
    """Values as the small integers that TU has, and what each stands for if not for itself."""
    if values is None or (values.dtype.kind in "iu" and np.abs(values.astype(float)).max() < 2**53):
        return values, None
    code_of: dict[Any, int] = {}
    codes = [code_of.setdefault(value, len(code_of)) for value in values.ravel().tolist()]
    return np.reshape(codes, values.shape), list(code_of)
