"""From paths to a dataset."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from gromov._base.convert import as_integer
from gromov._graph.dataset import Dataset
from gromov._graph.graph import Graph
from gromov._solve.sample import sample as sample_graph
from gromov.io._formats import FORMATS, Source, find_sources
from gromov.io._members import Member, members_of
from gromov.io._messages import listed
from gromov.io._options import Options, StrPath
from gromov.io._record import EDGE_STRUCTURES, POINT_STRUCTURES, Record
from gromov.io._targets import as_targets, targets_from_tables


class _Entry(NamedTuple):
    graph: Graph
    target: Any
    folder: str | None


def read(
    path: StrPath | Iterable[StrPath],
    *,
    format: str | None = None,
    header: bool | None = None,
    node_table: StrPath | None = None,
    directed: bool | None = None,
    labels: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    weights: str | None = None,
    length: str | None = None,
    structure: str | None = None,
    unreachable: float | None = None,
    sample: int | None = None,
    target: str | None = None,
    target_table: StrPath | None = None,
    skip_unreadable: bool = False,
) -> Dataset:
    """Reads the graphs of a file, a folder, a zip, or a list of those.

    The formats are TU, GraphML, GML, node-link JSON, edge tables, Matrix Market, points or matrices
    in CSV and .npy, SDF, MOL, SMILES, OFF, OBJ, PLY and SWC, each also as .gz.

    Args:
        format: What a table holds ("edges", "points", "matrix", "adjacency" or "smiles"), or the
            format of a file whose extension does not tell.
        header: Whether a table's first row names its columns, where that is not evident.
        node_table: The nodes of an edge table, with their attributes.
        directed: Whether edges have a direction. By default as the file says, or else False.
        labels, features: One or more node attributes, or [] for none. By default a molecule's
            elements and what a TU dataset has; other attributes are used only when named.
        weights: The node attribute that holds the weights.
        length: The edge attribute that holds the lengths. By default the true length in meshes and
            neurons, and 1 elsewhere: a "weight" is often a strength and not a length.
        structure: "shortest_path" (geodesic) or "adjacency" from the edges, or a metric of
            `Graph.from_points` from the coordinates. By default the first, if there are edges.
        unreachable: As in `Graph.from_adjacency`.
        sample: Keep this many well-spread nodes of each graph. See `gromov.sample`.
        target: The graph attribute, or the column of `target_table`, that holds the targets.
        target_table: A table of graph or file names and their targets. By default targets come
            from the format, from a labels.csv among the files, or from the names of sub-folders.
        skip_unreadable: Leave out what cannot be read, with a warning, and do not fail.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else path
    if not isinstance(paths, Iterable):
        raise TypeError(f"path must be a path or a list of paths, not {type(path).__name__}")
    options = Options(
        format=_as_choice(format, FORMATS, "format"),
        header=header,
        directed=directed,
        labels=_as_names(labels, "labels"),
        features=_as_names(features, "features"),
        weights=_as_name(weights, "weights"),
        length=_as_name(length, "length"),
        structure=_as_choice(structure, EDGE_STRUCTURES + POINT_STRUCTURES, "structure"),
        unreachable=unreachable,
        target=_as_name(target, "target"),
    )
    size = None if sample is None else as_integer(sample, "sample", 1)
    with ExitStack() as archives:
        paths = [Path(path).expanduser() for path in paths]
        nodes, given = (_single_file(table, archives) for table in (node_table, target_table))
        members = [member for path in paths for member in members_of(path, archives)]
        members = [member for member in members if given is None or member.path != given.path]
        sources, tables = find_sources(members, options, nodes)
        if not sources:
            raise ValueError(f"{listed(paths)}: found no files of graphs")
        tables = tables if given is None else [given]
        reader = _Reader(replace(options, target=None) if tables else options, size)
        entries = reader.read_all(sources, skip_unreadable)
        own = [entry.target for entry in entries]
        if given or (tables and (target or any(value is None for value in own))):
            targets = targets_from_tables(tables, [str(e.graph.name) for e in entries], target)
        else:
            targets = _own_or_folder_targets(entries)
    dataset = Dataset((e.graph for e in entries), targets=as_targets(targets) if targets else None)
    dataset._attributes = reader.attributes
    return dataset


class _Reader:
    """Builds the graphs of the sources under distinct names, and notes their attributes."""

    def __init__(self, options: Options, sample_size: int | None) -> None:
        self._options = options
        self._sample_size = sample_size
        self._names: Counter[str] = Counter()
        self.attributes: dict[str, dict[str, str | None]] = {"node": {}, "edge": {}, "graph": {}}

    def read_all(self, sources: Sequence[Source], skip_unreadable: bool) -> list[_Entry]:
        root = os.path.commonpath([source.path.parent for source in sources])
        stems = Counter(path.with_suffix("") for path in {source.path for source in sources})
        entries, failures = [], []
        for source in sources:
            stem = source.path.with_suffix("")
            place = (stem if stems[stem] == 1 else source.path).relative_to(root)
            for result in self._read(source, place):
                if isinstance(result, _Entry):
                    entries.append(result)
                else:
                    failures.append(f"{source.shown}: {result}")
        if failures and not (skip_unreadable and entries):
            more = f" ({len(failures) - 1} more cannot be read)" if failures[1:] else ""
            advice = "; skip_unreadable (--skip-unreadable) leaves it out" if entries[1:] else ""
            raise ValueError(failures[0] + more + advice)
        for failure in failures:
            warnings.warn(f"left out {failure}", stacklevel=3)
        return entries

    def _read(self, source: Source, place: PurePath) -> Iterator[_Entry | Exception]:
        try:
            records = list(source.records()) or [ValueError("it holds no graphs")]
        except (ValueError, TypeError) as error:
            records = [ValueError(error)]
        for number, record in enumerate(records, 1):
            if isinstance(record, ValueError):
                yield record
                continue
            name = place.as_posix() + (f"_{number}" if len(records) > 1 else "")
            # A lone molecule goes by its file, as its title is often a program's default.
            if record.name is not None and (len(records) > 1 or record.name_is_reliable):
                name = record.name
            try:
                yield self._entry(record, name, place.parts[0] if place.parts[1:] else None)
            except (ValueError, TypeError) as error:
                cause = str(error).removeprefix(f"graph {name!r}: ")
                yield ValueError(f"graph {name!r}: {cause}" if len(records) > 1 else cause)

    def _entry(self, record: Record, name: str, folder: str | None) -> _Entry:
        self._names[name] += 1
        if self._names[name] > 1:
            return self._entry(record, f"{name}#{self._names[name]}", folder)
        graph = record.graph(name, self._options)
        if self._sample_size is not None:
            graph = sample_graph(graph, self._sample_size)
        for owner, uses in record.attribute_uses(self._options).items():
            self.attributes[owner] |= uses
        return _Entry(graph, record.target(self._options), folder)


def _own_or_folder_targets(entries: Sequence[_Entry]) -> list[Any]:
    for targets in ([entry.target for entry in entries], [entry.folder for entry in entries]):
        if all(target is not None for target in targets):
            return targets
    return []


def _single_file(path: StrPath | None, archives: ExitStack) -> Member | None:
    if path is None:
        return None
    members = list(members_of(Path(path).expanduser(), archives))
    if len(members) != 1:
        raise ValueError(f"{path}: a table must be one file, but this holds {len(members)}")
    return members[0]


def _as_choice(value: str | None, choices: Sequence[str], option: str) -> str | None:
    if value is not None and str(value).lower() not in choices:
        raise ValueError(f"{option} must be one of {', '.join(choices)}, not {value!r}")
    return value and value.lower()


def _as_name(value: Any, option: str) -> str | None:
    if value is not None and not isinstance(value, str):
        raise TypeError(f"{option} must be the name of an attribute, not {value!r}")
    return value


def _as_names(value: Any, option: str) -> list[str] | None:
    if value is None:
        return None
    names = value if isinstance(value, list | tuple) else [value]
    return [_as_name(name, option) or "" for name in names]
