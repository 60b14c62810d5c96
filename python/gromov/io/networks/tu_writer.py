"""Writes a TU dataset, and knows a folder or a zip that holds one which it wrote."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gromov._base.atomic import scratch_beside
from gromov._base.edges import Edges
from gromov._graph.dataset import Dataset
from gromov.io.networks.description import data_on_stored_edges, description, stored_edges
from gromov.io.networks.tu import PART


def is_written_tu(path: Path) -> bool:
    """Whether the folder or zip holds nothing, or only one dataset with gromov's description."""
    if path.is_dir():
        files = [PurePosixPath(each.name) for each in path.iterdir()]
        if not all((path / file).is_file() for file in files):
            return False
    else:
        try:
            with zipfile.ZipFile(path) as archive:
                files = [PurePosixPath(e.filename) for e in archive.infolist() if not e.is_dir()]
        except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
            return False
    datasets = {(part := PART.fullmatch(file.name)) and file.parent / part[1] for file in files}
    described = (name and PurePosixPath(f"{name}_gromov.json") in files for name in datasets)
    return len(datasets) <= 1 and all(described)


def write_tu_zip(dataset: Dataset, targets: Sequence[Any], path: Path) -> None:
    with (
        scratch_beside(path) as scratch,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        write_tu(dataset, targets, folder := scratch / "new" / path.stem)
        for file in sorted(folder.iterdir()):
            archive.write(file, file.relative_to(folder.parent))


def write_tu(dataset: Dataset, targets: Sequence[Any], folder: Path) -> None:
    edges = [stored_edges(graph) for graph in dataset]
    arcs = [_arcs(each)[0] for each in edges]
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
    described = zip(dataset, edges, targets, strict=True)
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
            found.append(data.taken(*_arcs(data.edges)))
        elif graph._edge_data or len(stored_edges(graph).ends):
            return [None, None]
    return [
        _stacked([data.labels for data in found], "edge labels") if found else None,
        _stacked([data.features for data in found], "edge features") if found else None,
    ]


def _arcs(edges: Edges) -> tuple[Edges, NDArray[np.intp]]:
    """TU lists an undirected edge from both its ends. Also gives the edge of each arc."""
    back = np.flatnonzero((edges.ends[:, 0] != edges.ends[:, 1]) & (not edges.directed))
    ends = np.vstack([edges.ends, edges.ends[back, ::-1]])
    order = np.lexsort(ends.T[::-1])
    rows = np.concatenate([np.arange(len(edges.ends)), back])[order]
    return Edges(edges.size, ends[order], edges.lengths[rows], directed=True), rows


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
