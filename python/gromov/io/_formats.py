"""Which files hold graphs, and which reader each one needs."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

from gromov.io._array_files import read_matrix_market, read_npy, read_npz
from gromov.io._count_tables import COUNTS, coordinate_tables, counts_record
from gromov.io._gml import read_gml
from gromov.io._graphml import read_graphml
from gromov.io._h5ad import read_h5ad
from gromov.io._members import Member
from gromov.io._messages import listed
from gromov.io._molecule_files import read_sdf, read_smiles
from gromov.io._networkx_files import read_gexf, read_pajek
from gromov.io._node_link import read_node_link
from gromov.io._node_tables import NodeTable
from gromov.io._obj import read_obj
from gromov.io._off import read_off
from gromov.io._options import Options
from gromov.io._ply import read_ply
from gromov.io._proteins import read_mmcif, read_pdb
from gromov.io._record import Record
from gromov.io._stl import read_stl
from gromov.io._swc import read_swc
from gromov.io._table_files import read_table
from gromov.io._table_kind import Kind
from gromov.io._tu import PART, find_datasets, read_tu
from gromov.io._workbooks import sheets_of
from gromov.io._xyz import read_xyz

# A reader yields an error in place of one bad graph, and raises if it cannot go on.
Records = Iterator[Record | ValueError]

_READERS: dict[str, Callable[[Member, Options], Records]] = {
    "graphml": read_graphml,
    "gml": read_gml,
    "json": read_node_link,
    "sdf": read_sdf,
    "smiles": read_smiles,
    "off": read_off,
    "obj": read_obj,
    "ply": read_ply,
    "swc": read_swc,
    "stl": read_stl,
    "xyz": read_xyz,
    "gexf": read_gexf,
    "pajek": read_pajek,
    "pdb": read_pdb,
    "mmcif": read_mmcif,
    "h5ad": read_h5ad,
}
_TABLE_FORMATS = tuple(kind.value for kind in Kind if kind not in _READERS)
FORMATS = (*_TABLE_FORMATS, COUNTS, *_READERS)

_FORMAT_OF_SUFFIX = {f".{name}": name for name in _READERS} | {
    ".mol": "sdf",
    ".sd": "sdf",
    ".smi": "smiles",
    ".edges": "edges",
    ".edgelist": "edges",
    ".net": "pajek",
    ".ent": "pdb",
    ".cif": "mmcif",
}
_ARRAY_READERS = {".npy": read_npy, ".npz": read_npz, ".mtx": read_matrix_market}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
SUFFIXES = (*_FORMAT_OF_SUFFIX, *_ARRAY_READERS, *TABLE_SUFFIXES, ".xlsx")
# These hold all sorts of things, so they count in a folder only where nothing else does.
_LAST_RESORTS = {".npz", ".xlsx"}
# Plain tables go by these too, so the option format overrules them.
_LOOSE_SUFFIXES = (".net", ".xyz")

_DOCUMENTATION = re.compile(r"(readme|licen[cs]e|citation|copying)(\..*)?|.*\.md", re.I)
_TARGET_TABLE = re.compile(r"(labels|targets|classes)\.[ct]sv", re.I)


@dataclass(frozen=True)
class Source:
    """A file, or the files of a TU dataset, to read graphs from."""

    path: PurePath
    shown: str
    records: Callable[[], Records]


def with_sheets(members: Sequence[Member]) -> list[Member]:
    """Each workbook that is to be read gives way to its sheets."""
    takes_all = ".xlsx" in _wanted_suffixes(members)
    return [
        each
        for member in members
        for is_read in [member.suffix == ".xlsx" and (member.named_by_user or takes_all)]
        for each in (sheets_of(member) if is_read else [member])
    ]


def _wanted_suffixes(members: Iterable[Member]) -> set[str]:
    usual = set(SUFFIXES) - _LAST_RESORTS
    has_usual = any(
        member.suffix in usual
        and not (
            _TARGET_TABLE.fullmatch(member.path.name) or _DOCUMENTATION.fullmatch(member.path.name)
        )
        for member in members
    )
    return usual if has_usual else set(SUFFIXES)


def find_sources(
    members: Sequence[Member], options: Options, node_table: Member | None
) -> tuple[list[Source], list[Member]]:
    """The sources in the order of `members`, and the tables of targets that lie among them."""
    datasets = find_datasets(members)
    dataset_of = {part.path: path for path, parts in datasets.items() for part in parts.values()}
    node_tables = _node_tables(members)
    if options.format == COUNTS:
        node_tables = coordinate_tables(m for m in members if m.suffix in TABLE_SUFFIXES)
    if node_table is not None:
        node_tables = dict.fromkeys((member.path for member in members), node_table)
    companions = {table.path for table in node_tables.values()}
    has_own_format = bool(datasets) or any(m.suffix in _FORMAT_OF_SUFFIX for m in members)
    suffixes = _wanted_suffixes(members)
    has_matrix_market = options.format is None and any(m.suffix == ".mtx" for m in members)
    if has_matrix_market or (has_own_format and options.format in (None, "points")):
        suffixes -= {*TABLE_SUFFIXES, ".npy"}  # Beside other graphs, these are usually notes.

    sources, target_tables, unread = [], [], []
    for member in members:
        if (path := dataset_of.get(member.path)) is not None:
            if parts := datasets.pop(path, None):
                shown = str(PurePath(member.shown).parent)
                sources.append(Source(path, shown, partial(read_tu, path.name, parts)))
        elif _TARGET_TABLE.fullmatch(member.path.name) and len(members) > 1:
            target_tables.append(member)
        elif member.path in companions or (
            _DOCUMENTATION.fullmatch(member.path.name) and not member.named_by_user
        ):
            continue
        elif member.named_by_user or member.suffix in suffixes:
            is_edges = node_table is None and member.path in node_tables  # By its name.
            own = replace(options, format=options.format or Kind.EDGES) if is_edges else options
            records = partial(_read, member, own, node_tables.get(member.path))
            sources.append(Source(member.path, member.shown, records))
        else:
            unread.append(member.shown)
    if unread:
        warnings.warn(f"not taken as graphs: {listed(unread)}", stacklevel=3)
    return sources, target_tables


def is_protein(member: Member, options: Options) -> bool:
    return _FORMAT_OF_SUFFIX.get(member.suffix, options.format) in ("pdb", "mmcif")


def _read(member: Member, options: Options, node_table: Member | None) -> Records:
    kind = _FORMAT_OF_SUFFIX.get(member.suffix, options.format)
    if member.suffix in _LOOSE_SUFFIXES and options.format and kind != options.format:
        is_cloud = kind == "xyz" and options.format == Kind.POINTS
        kind = kind if is_cloud else options.format
    reader = _ARRAY_READERS.get(member.suffix) or _READERS.get(kind or "")
    if kind == COUNTS:
        if reader:
            raise ValueError("counts must be a table, with the names of the genes")
        return iter([counts_record(member, options, node_table)])
    if options.coordinates is not None and kind not in ("h5ad", "xyz"):
        if reader or kind not in (None, Kind.POINTS):
            raise ValueError("the option coordinates applies only to a table of points")
        kind = Kind.POINTS
    if reader:
        table_format = options.format if kind == "xyz" else kind
        own = replace(options, format=table_format if table_format in _TABLE_FORMATS else None)
        records = reader(member, own)
        return records if node_table is None else _with_node_table(records, node_table)
    if kind is None and member.suffix not in TABLE_SUFFIXES:
        raise ValueError(
            "its name does not tell its format; give the option format, one of "
            + ", ".join(FORMATS)
        )
    if kind is None and PART.fullmatch(member.path.name):
        raise ValueError("it looks like one part of a TU dataset; give the whole folder or zip")
    return read_table(member, replace(options, format=kind), node_table)


def _with_node_table(records: Records, member: Member) -> Records:
    nodes = NodeTable.read(member)
    return (nodes.added_to(each) if isinstance(each, Record) else each for each in records)


def _node_tables(members: Iterable[Member]) -> dict[PurePath, Member]:
    """Pairs edges.csv with nodes.csv, and NAME_edges.csv or NAME.edges with NAME_nodes.csv."""
    tables = [m for m in members if m.suffix in (*TABLE_SUFFIXES, ".edges", ".edgelist", ".nodes")]

    def graph_name(member: Member, role: str) -> tuple[PurePath, str] | None:
        match = re.fullmatch(rf"(?:(.*)[-_. ])?{role}(\.\w+)?", member.path.name.lower())
        return match and (member.path.parent, match[1] or "")

    nodes = {key: table for table in tables if (key := graph_name(table, "nodes"))}
    edges = {table.path: key for table in tables if (key := graph_name(table, "edge(?:s|list)"))}
    return {path: nodes[key] for path, key in edges.items() if key in nodes}
