"""From the arguments of `align` to specimens."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from gromov._adapters.molecules import Molecule
from gromov._adapters.standardize import parse_smiles
from gromov._align.recipe import note
from gromov._align.specimen import Specimen
from gromov._base.convert import as_matrix, as_rows, type_name
from gromov._base.measurements import Measurements, made_distinct
from gromov._graph.graph import Graph
from gromov.io._messages import errors_about, listed
from gromov.io._options import Options
from gromov.io._read import reading_options
from gromov.io._record import Record, look_up
from gromov.io._table import is_number
from gromov.io._together import read_together
from gromov.io.cells.h5ad import anndata_records
from gromov.io.meshes.polygons import Runs
from gromov.io.meshes.record import CHANNELS, mesh_record
from gromov.io.tables.kind import axis_columns
from gromov.io.tables.points import names_classes, names_rows

_MOST_NOTES = 5
_FEWEST_GENES = 10


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_file(value: Any, kind: str | None) -> bool:
    """Among molecules, text that names no file is SMILES."""
    is_text = kind == "molecule" and isinstance(value, str)
    return os.path.exists(os.path.expanduser(value)) if is_text else is_path(value)


def load(
    inputs: Sequence[Any],
    reading: Mapping[str, Any],
    *,
    kind: str | None,
    names: Sequence[str] | None,
    chains: Sequence[Sequence[str]],
    tables_hold: str | None,
) -> list[Specimen]:
    """A file or an AnnData object may hold several specimens. All get distinct names.

    Args:
        reading: The keywords of `read`, and `reserved`.
        names: Those of the specimens to keep, in their order.
        chains, tables_hold: As in `read_together`.
    """
    options = replace(reading_options(reading), needs_no_places=True, keeps_molecules=True)
    specimens: list[Specimen] = []
    for are_paths, group in groupby(enumerate(inputs), lambda each: _is_file(each[1], kind)):
        given = dict(group)
        if are_paths:
            own = chains if len(chains) != len(inputs) else [chains[k] for k in given]
            paths = [Path(path).expanduser() for path in given.values()]
            specimens += _of_files(paths, options, reading, bool(names), tables_hold, own, kind)
        for k, value in () if are_paths else given.items():
            name = "ab"[k] if len(inputs) == 2 else f"input{k + 1}"
            with errors_about(name):
                specimens += _of_object(value, name, options, kind)
    distinct = made_distinct(each.name for each in specimens)
    by_name = {name: _named(each, name) for name, each in zip(distinct, specimens, strict=True)}
    for name in (name for name in names or () if name not in by_name):
        raise ValueError(f"no graph is named {name!r}; the names are {listed(by_name)}")
    specimens = [by_name[name] for name in names or by_name]
    if len(specimens) < 2:
        raise ValueError(f"align takes two graphs or more, not only {specimens[0].name}")
    return specimens


def _of_files(
    paths: Sequence[Path],
    options: Options,
    reading: Mapping[str, Any],
    all_models: bool,
    tables_hold: str | None,
    chains: Sequence[Sequence[str]],
    kind: str | None,
) -> list[Specimen]:
    read = partial(read_together, paths, keywords=reading, all_models=all_models, chains=chains)
    inputs, notes, choices = read(options, tables_hold=tables_hold)
    records = [record for _, record in inputs]
    is_open = (kind, tables_hold, options.format, options.features) == (None,) * 4
    if is_open and _have_genes_beside_places(records, options):
        with suppress(ValueError):  # Columns with gaps are no counts.
            placed = replace(options, coordinates=records[0].axes)
            inputs, notes, choices = read(placed, tables_hold="counts")
    for line in [*(f"read {line}" for line in notes[:_MOST_NOTES]), *choices]:
        note(line)
    if notes[_MOST_NOTES:]:
        note(f"gromov info says how the other files were read ({len(notes) - _MOST_NOTES} ways)")
    return [_of_record(record, graph) for graph, record in inputs]


def _have_genes_beside_places(records: Sequence[Record], options: Options) -> bool:
    """Of tables that were read as points. The rule is that of a data frame."""
    axes = records[0].axes
    if not axis_columns([*axes]) or any(each.axes != axes or each.measurements for each in records):
        return False
    shared = set.intersection(*({*map(str.casefold, each.node_attributes)} for each in records))
    genes = (
        title
        for title, values in records[0].node_attributes.items()
        if title.casefold() in shared
        and not (title in axes or options.uses(title) or names_classes(title) or names_rows(title))
        and all(is_number(str(v)) for v in (values() if callable(values) else values))
    )
    return len([*islice(genes, _FEWEST_GENES)]) == _FEWEST_GENES


def _of_object(value: Any, name: str, options: Options, kind: str | None) -> Iterator[Specimen]:
    if hasattr(value, "obsm"):
        for record in anndata_records(value, options):
            yield _of_record(record, record.bare().graph(record.name or name, options))
    elif hasattr(value, "vertices"):
        faces = np.asarray(getattr(value, "faces", np.empty((0, 3))), np.int64)
        runs = Runs(faces.ravel(), np.full(len(faces), faces.shape[1]))
        points, attributes = np.array(value.vertices, float), _vertex_attributes(value)
        record = replace(mesh_record(options, points, runs, None, attributes), origin=value)
        yield _of_record(record, record.graph(name, options))
    elif hasattr(value, "columns") and kind != "network":
        record = _frame_record(value, options, kind)
        yield _of_record(record, record.bare().graph(name, options))
    elif isinstance(value, Graph):
        yield _of_graph(value, name)
    elif hasattr(value, "is_multigraph"):
        graph = Graph.from_networkx(value, **_given(options, "length", "weights"))
        keys = dict.fromkeys(key for _, own in value.nodes(data=True) for key in own)
        attributes = {str(k): [own for _, own in value.nodes(data=k)] for k in keys}
        yield replace(_of_graph(graph, name), attributes=attributes, origin=value)
    elif hasattr(value, "GetBonds"):
        graph = Graph.from_rdkit(value, preset=options.preset, **_given(options))
        places = Molecule(value).points
        places = None if places is None else places[np.array(graph.node_names)]
        yield replace(_of_graph(graph, name), kind="molecule", points=places, origin=value)
    elif isinstance(value, str):
        with errors_about("there is no such file"):
            molecule = parse_smiles(value.strip())
        graph = Graph.from_smiles(value, preset=options.preset, **_given(options))
        yield replace(_of_graph(graph, name), kind="molecule", origin=molecule)
    elif hasattr(value, "num_nodes"):
        yield _of_graph(Graph.from_pyg(value), name)
    elif scipy.sparse.issparse(value) or hasattr(value, "__array__") or isinstance(value, list):
        yield _of_array(value, name, kind)
    else:
        raise TypeError(
            f"{name} must be a path, a Graph, an AnnData, an array, a data frame, a NetworkX "
            f"graph, an RDKit molecule or a trimesh, not {type_name(value)}"
        )


def _vertex_attributes(mesh: Any) -> dict[str, Any]:
    """Those of a trimesh, with its colours under the names that PLY gives them."""
    attributes = {
        str(k): np.asarray(of) for k, of in getattr(mesh, "vertex_attributes", {}).items()
    }
    if getattr(getattr(mesh, "visual", None), "kind", None) == "vertex":
        attributes |= zip(CHANNELS, np.asarray(mesh.visual.vertex_colors).T, strict=False)
    return {name: of for name, of in attributes.items() if of.shape == (len(mesh.vertices),)}


def _given(options: Options, *more: str) -> dict[str, Any]:
    names = ("labels", "features", "edge_labels", "edge_features", *more)
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def _of_array(value: Any, name: str, kind: str | None) -> Specimen:
    if scipy.sparse.issparse(value):
        if kind == "network" or (kind is None and value.shape[0] == value.shape[1]):
            return _of_graph(Graph.from_adjacency(value), name)
        record = Record(value.shape[0], measurements=Measurements(scipy.sparse.csr_array(value)))
        return _of_record(record, record.bare().graph(name, Options()))
    if kind == "network":
        matrix = as_matrix(value, "the matrix")
        is_adjacency = (matrix == 0).sum() > len(matrix)
        return _of_graph(Graph.from_adjacency(matrix) if is_adjacency else Graph(matrix), name)
    rows = as_rows(value, "points")
    specimen = _of_graph(Graph.from_points(rows), name)
    is_matrix = len(rows) > 3 and np.array_equal(rows, rows.T)
    return replace(specimen, kind=None) if is_matrix else specimen


def _frame_record(frame: Any, options: Options, kind: str | None) -> Record:
    """Its columns x, y and z are the coordinates, or else all of numbers that mean nothing else."""
    columns = dict(zip(made_distinct(frame.columns), (of for _, of in frame.items()), strict=True))
    titles = [*columns]
    measured = [
        title
        for title, column in columns.items()
        if column.dtype.kind in "iuf"
        and not options.uses(title)
        and (column.dtype.kind == "f" or not (names_classes(title) or names_rows(title)))
    ]
    axes = options.coordinates or [titles[k] for k in axis_columns(titles)] or measured
    genes = [title for title in measured if title not in axes and options.features is None]
    has_genes = len(genes) >= {"tissue": 1, None: _FEWEST_GENES}.get(kind, np.inf)
    if not axes:
        raise ValueError("it has no columns of numbers to use as coordinates")
    return Record(
        len(frame),
        points=as_rows(np.column_stack([look_up(columns, a, "column") for a in axes]), "points"),
        axes=tuple(axes),
        measurements=Measurements(np.column_stack([columns[g] for g in genes]), tuple(genes))
        if has_genes
        else None,
        node_names=frame.index.tolist(),
        node_attributes={
            title: column.astype(object).where(column.notna(), None).tolist
            for title, column in columns.items()
        },
        categorical=[title for title, column in columns.items() if column.dtype == "category"],
    )


def _of_graph(graph: Graph, name: str) -> Specimen:
    has_flat_labels = graph.labels is not None and graph.labels.ndim == 1
    specimen = Specimen(
        graph=graph,
        kind=_kind(graph, has_features=graph.features is not None),
        points=graph.points,
        attributes={"label": graph.labels} if has_flat_labels else {},
        categorical=["label"],
    )
    return _named(specimen, graph.name or name)


def _of_record(record: Record, graph: Graph) -> Specimen:
    has_features = record.measurements is not None or graph.features is not None
    if record.is_molecule:
        kind = "molecule"
    elif record.points is not None and {"residue", "chain"} <= record.node_attributes.keys():
        kind = "protein"
    elif record.is_embedding or record.is_placeless:
        kind = "cells"
    else:
        kind = _kind(graph, has_features)
    has_points = record.points is not None and np.isfinite(record.points).all()
    return Specimen(
        graph=graph,
        kind=kind,
        points=record.points if has_points else None,
        axes=record.axes,
        faces=record.faces,
        measurements=record.measurements,
        attributes=record.node_attributes,
        categorical=record.categorical,
        origin=record.origin,
        rows=record.rows,
    )


def _kind(graph: Graph, has_features: bool) -> str:
    if graph._recipe:
        return "molecule"
    if graph.points is None:
        return "network"
    if graph._edges is not None:
        counts_steps = graph.points.shape[1] > 3 or (graph._edges.lengths == 1).all()
        return "network" if counts_steps else "mesh"
    if graph.points.shape[1] > 3:
        return "cells"
    return "tissue" if has_features and graph.points.shape[1] > 1 else "points"


def _named(specimen: Specimen, name: str) -> Specimen:
    if specimen.graph.name == name:
        return specimen
    graph = specimen.graph._replace(name=name)
    graph._recipe = specimen.graph._recipe
    return replace(specimen, graph=graph)
