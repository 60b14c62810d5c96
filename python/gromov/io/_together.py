"""Reads graphs that are to be compared with each other, and keeps what their files hold besides."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import cycle
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from gromov._graph.graph import Graph
from gromov.io._format import Source
from gromov.io._members import Member
from gromov.io._messages import counted, listed
from gromov.io._options import Options
from gromov.io._read import Entry, Reader, require_text_encoding
from gromov.io._record import Record
from gromov.io._sources import files_at, find_sources, format_of, table_at
from gromov.io.cells.counts import COUNTS, coordinate_tables
from gromov.io.tables.text import TABLE


class Input(NamedTuple):
    graph: Graph
    record: Record


class File(NamedTuple):
    """The file of a protein, unpacked, and the position of one of its models."""

    suffix: str
    data: bytes
    model: int


def read_together(
    paths: Sequence[Path],
    options: Options,
    keywords: Mapping[str, Any],
    *,
    all_models: bool,
    tables_hold: str | None,
    chains: Sequence[Sequence[str]],
) -> tuple[list[Input], list[str], list[str]]:
    """The graphs, how their files were read, and what was chosen among them.

    The graphs lack the records' measurements, which stay sparse.

    Args:
        keywords: Those of `read` that `options` lacks. Samples and targets are left to the caller.
        all_models: Whether to keep more than the first model of each of several files.
        tables_hold: The format of tables, unless the keywords or the files' names tell it.
        chains: Those to keep of proteins: one choice for all files, one for each, or none.
    """
    require_text_encoding(encoding := keywords.get("encoding"))
    with ExitStack() as archives:
        members = [member for path in paths for member in files_at(path, archives, encoding)]
        tables = [member for member in members if TABLE.has_suffix(member.suffix)]
        if options.format is None and tables:
            options = replace(
                options, format=COUNTS.name if coordinate_tables(tables) else tables_hold
            )
        table = keywords.get("node_table")
        nodes = table and table_at(table, archives, encoding)
        sources, _ = find_sources(members, options, nodes)
        if not sources:
            raise ValueError(f"{listed(paths)}: found no files of graphs")
        if chains:
            sources = _with_chains(sources, members, options, nodes, chains)
        loaded = [source.loaded() for source in sources]
        proteins = _proteins(members, options)
        for source, records in zip(sources, loaded, strict=True):
            if (member := proteins.get(source.path)) and isinstance(records[0], Record):
                data = member.bytes()
                for model, record in enumerate(r for r in records if isinstance(r, Record)):
                    record.origin = File(member.suffix, data, model)
    choices = []
    for source, records in zip(sources, loaded, strict=True):
        if sources[1:] and not all_models and getattr(records[0], "is_model", False):
            choices.append(
                f"took the first of the {len(records)} models in {source.shown}; -g picks others"
            )
            del records[1:]
    reader = _KeepingReader(options, None)
    ready = [replace(s, records=r.copy) for s, r in zip(sources, loaded, strict=True)]
    entries = reader.read_all(ready, keywords.get("skip_unreadable", False))
    inputs = [Input(entry.graph, reader.records[entry.graph.name]) for entry in entries]
    return inputs, reader.notes(), choices


class _KeepingReader(Reader):
    def __init__(self, options: Options, sample_size: int | None) -> None:
        super().__init__(options, sample_size)
        self.records: dict[str | None, Record] = {}

    def _entry(self, record: Record, name: str, folder: str | None) -> Entry:
        entry = super()._entry(record.bare(), name, folder)
        self.records[entry.graph.name] = record  # After any inner call, which has the bare one.
        return entry


def _proteins(members: Sequence[Member], options: Options) -> dict[PurePath, Member]:
    return {m.path: m for m in members if (own := format_of(m, options)) and "chains" in own.takes}


def _with_chains(
    sources: Sequence[Source],
    members: Sequence[Member],
    options: Options,
    node_table: Member | None,
    chains: Sequence[Sequence[str]],
) -> list[Source]:
    if len(chains) not in (1, len(sources)):
        raise ValueError(
            f"--chain is given {len(chains)} times for {counted(len(sources), 'file')}; give it "
            "once for all, or once for each"
        )
    proteins = _proteins(members, options)
    for source in (source for source in sources if source.path not in proteins):
        raise ValueError(f"{source.shown}: --chain applies only to PDB and mmCIF files")
    return [
        find_sources([proteins[source.path]], replace(options, chains=own), node_table)[0][0]
        for source, own in zip(sources, cycle(chains))
    ]
