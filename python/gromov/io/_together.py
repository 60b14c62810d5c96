"""Reads graphs that are to be compared with each other, and keeps what their files hold besides."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import fields, replace
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gromov._adapters.molecules import as_preset
from gromov._base import measurements
from gromov._graph.columns import spelled_alike
from gromov._graph.graph import Graph
from gromov.io._format import Source
from gromov.io._members import Member
from gromov.io._messages import counted, listed
from gromov.io._options import Options
from gromov.io._read import Entry, Reader, as_choice, require_text_encoding
from gromov.io._record import EDGE_STRUCTURES, POINT_STRUCTURES, Record
from gromov.io._sources import FORMAT_NAMED, files_at, find_sources, format_of, table_at
from gromov.io.cells.counts import COUNTS, coordinate_tables
from gromov.io.tables.text import TABLE


class Input(NamedTuple):
    graph: Graph
    record: Record


def read_together(
    paths: Sequence[Path],
    keywords: Mapping[str, Any],
    *,
    all_models: bool,
    tables_hold: str | None,
    chains: Sequence[Sequence[str]],
) -> tuple[list[Input], list[str], list[str]]:
    """The graphs, how their files were read, and what was chosen among them.

    Genes are narrowed to the common ones while they are still sparse.

    Args:
        keywords: Those of `read` and of its `Options`. Samples and targets are left to the caller.
        all_models: Whether to keep more than the first model of each of several files.
        tables_hold: The format of tables, unless the keywords or the files' names tell it.
        chains: Those to keep of proteins: one choice for all files, one for each, or none.
    """
    options = Options(**{f.name: keywords[f.name] for f in fields(Options) if f.name in keywords})
    options = replace(
        options,
        format=as_choice(options.format, FORMAT_NAMED, "format"),
        structure=as_choice(options.structure, EDGE_STRUCTURES + POINT_STRUCTURES, "structure"),
        preset=as_preset(options.preset),
    )
    require_text_encoding(encoding := keywords["encoding"])
    with ExitStack() as archives:
        members = [member for path in paths for member in files_at(path, archives, encoding)]
        tables = [member for member in members if TABLE.has_suffix(member.suffix)]
        if options.format is None and tables:
            options = replace(
                options, format=COUNTS.name if coordinate_tables(tables) else tables_hold
            )
        table = keywords["node_table"]
        nodes = table and table_at(table, archives, encoding)
        sources, _ = find_sources(members, options, nodes)
        if not sources:
            raise ValueError(f"{listed(paths)}: found no files of graphs")
        if chains:
            sources = _with_chains(sources, members, options, nodes, chains)
        loaded = [source.loaded() for source in sources]
    choices = []
    for source, records in zip(sources, loaded, strict=True):
        if sources[1:] and not all_models and getattr(records[0], "is_model", False):
            choices.append(
                f"took the first of the {len(records)} models in {source.shown}; -g picks others"
            )
            del records[1:]
    choices += _narrow_genes([r for records in loaded for r in records if isinstance(r, Record)])
    reader = _KeepingReader(options, None)
    ready = [replace(s, records=r.copy) for s, r in zip(sources, loaded, strict=True)]
    entries = reader.read_all(ready, keywords["skip_unreadable"])
    inputs = [Input(entry.graph, reader.records[entry.graph.name]) for entry in entries]
    return inputs, reader.notes(), choices


class _KeepingReader(Reader):
    def __init__(self, options: Options, sample_size: int | None) -> None:
        super().__init__(options, sample_size)
        self.records: dict[str | None, Record] = {}

    def _entry(self, record: Record, name: str, folder: str | None) -> Entry:
        entry = super()._entry(record, name, folder)
        self.records[entry.graph.name] = record
        return entry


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
    proteins = {
        m.path: m for m in members if (own := format_of(m, options)) and "chains" in own.takes
    }
    for source in (source for source in sources if source.path not in proteins):
        raise ValueError(f"{source.shown}: --chain applies only to PDB and mmCIF files")
    return [
        find_sources([proteins[source.path]], replace(options, chains=own), node_table)[0][0]
        for source, own in zip(sources, cycle(chains))
    ]


def _narrow_genes(records: Sequence[Record]) -> list[str]:
    """To those that all have and, if those are too many to be dense, to the most variable."""
    tables = [record.measurements for record in records if record.measurements is not None]
    if len(tables) < max(len(records), 2) or not all(table.columns for table in tables):
        return []
    spellings = spelled_alike([table.columns for table in tables])
    was_respelled = spellings != [table.columns for table in tables]
    tables = [replace(t, columns=names) for t, names in zip(tables, spellings, strict=True)]
    common = set(tables[0].columns).intersection(*(table.columns for table in tables))
    if not common:
        starts = " and ".join(f"[{listed(table.columns[:3])}]" for table in tables[:2])
        raise ValueError(
            f"the files have no gene in common: their names start with {starts}; to compare "
            "structure alone, give --alpha 1"
        )
    genes = sorted(common)
    own = " to ".join(map(str, sorted({f(len(t.columns) for t in tables) for f in (min, max)})))
    choices = [f"comparing the {counted(len(genes), 'feature')} in common, of {own} in each file"]
    most = measurements.MAX_DENSE_VALUES // max(record.size for record in records)
    if len(genes) > most > 0:
        variances = sum(table.only(genes).variances() for table in tables)
        genes = [genes[k] for k in np.sort(np.argsort(-variances, kind="stable")[:most])]
        choices = [
            f"comparing the {most} most variable of the {len(common)} features in common, to keep "
            f"within {measurements.MAX_DENSE_VALUES:,} values a file; --features names others"
        ]
    for record, table in zip(records, tables, strict=True):
        record.measurements = table.only(genes)
    return choices + ["paired names of features that differ only in letter case"] * was_respelled
