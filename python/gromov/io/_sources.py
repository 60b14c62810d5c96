"""Which files hold graphs, and which format each one has."""

import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from gromov.io import cells, meshes, molecules, networks, structures, tables
from gromov.io._format import Format, Rank, Records, Source
from gromov.io._members import Member, members_of
from gromov.io._messages import listed
from gromov.io._options import Options, StrPath
from gromov.io._record import Record
from gromov.io.cells.counts import COUNTS
from gromov.io.tables.nodes import NodeTable
from gromov.io.tables.text import EDGES, POINTS, TABLE

_FIELDS = (tables, cells, networks, molecules, structures, meshes)
FORMATS: list[Format] = [each for field in _FIELDS for each in field.FORMATS]
FORMAT_NAMED = {each.name: each for each in FORMATS if each.name}

_DOCUMENTATION = re.compile(r"(readme|licen[cs]e|citation|copying)(\..*)?|.*\.md", re.I)
_TARGET_TABLE = re.compile(r"(labels|targets|classes)\.[ct]sv", re.I)


@lru_cache
def format_with_suffix(suffix: str) -> Format | None:
    return next((each for each in FORMATS if each.has_suffix(suffix)), None)


def format_of(member: Member, options: Options) -> Format | None:
    """By its suffix or, where that does not tell, by the options."""
    own, named = format_with_suffix(member.suffix), FORMAT_NAMED.get(options.format or "")
    if own is None or (own.is_loose and named and named.name not in own.contents):
        own = named
    return POINTS if options.coordinates is not None and own in (None, TABLE) else own


def files_at(path: StrPath, archives: ExitStack, encoding: str | None) -> list[Member]:
    """Those of a file, a folder or a zip, which stays open as long as `archives`."""
    members = members_of(Path(path).expanduser(), archives)
    return _unpacked([replace(member, encoding=encoding) for member in members])


def table_at(path: StrPath, archives: ExitStack, encoding: str | None) -> Member:
    members = files_at(path, archives, encoding)
    if len(members) != 1:
        raise ValueError(f"{path}: a table must be one file, but this holds {len(members)}")
    return members[0]


def _unpacked(members: Sequence[Member]) -> list[Member]:
    """A file that is to be read gives way to any it stands for, as a workbook to its sheets."""
    ranks, found = _wanted_ranks(members), []
    for member in members:
        own = format_with_suffix(member.suffix)
        if own and own.unpack and (member.named_by_user or own.rank in ranks):
            found += own.unpack(member)
        else:
            found.append(member)
    return found


def find_sources(
    members: Sequence[Member], options: Options, node_table: Member | None
) -> tuple[list[Source], list[Member]]:
    """The sources in the order of `members`, and the tables of targets that lie among them."""
    of_sets = replace(options, companion=node_table)
    sets = {s.path: s for each in FORMATS if each.gather for s in each.gather(members, of_sets)}
    set_of = {part: path for path, source in sets.items() for part in source.parts}
    find_companions = FORMAT_NAMED.get(options.format or "", EDGES).companions or EDGES.companions
    companion_of = find_companions(members) if find_companions else {}
    if node_table is not None:
        companion_of = dict.fromkeys((member.path for member in members), node_table)
    companions = {table.path for table in companion_of.values()}
    ranks = _wanted_ranks(members)
    of_graphs = [each for each in _formats_among(members) if each.rank is Rank.GRAPHS]
    if options.format == POINTS.name:  # An array, which has no name, then holds points too.
        of_graphs = [each for each in of_graphs if each.name]
    if (sets or of_graphs) and options.format in (None, POINTS.name):
        ranks.remove(Rank.PLAIN)

    sources, target_tables, unread = [], [], []
    for member in members:
        own = format_with_suffix(member.suffix)
        if member.path in set_of:
            if source := sets.pop(set_of[member.path], None):
                sources.append(source)
        elif _TARGET_TABLE.fullmatch(member.path.name) and len(members) > 1:
            target_tables.append(member)
        elif member.path in companions or (
            _DOCUMENTATION.fullmatch(member.path.name) and not member.named_by_user
        ):
            continue
        elif member.named_by_user or (own and own.rank in ranks):
            chosen = replace(options, companion=companion_of.get(member.path))
            if chosen.companion and node_table is None:  # Paired by their names.
                chosen = replace(chosen, format=options.format or EDGES.name)
            sources.append(Source(member.path, member.shown, partial(_read, member, chosen)))
        else:
            unread.append(member.shown)
    if unread:
        warnings.warn(f"not taken as graphs: {listed(unread)}", stacklevel=3)
    return sources, target_tables


def _formats_among(members: Iterable[Member]) -> list[Format]:
    return [*filter(None, map(format_with_suffix, {member.suffix for member in members}))]


def _wanted_ranks(members: Iterable[Member]) -> set[Rank]:
    formats = _formats_among(
        member
        for member in members
        if not any(kind.fullmatch(member.path.name) for kind in (_TARGET_TABLE, _DOCUMENTATION))
    )
    has_usual = any(each.rank is not Rank.LAST_RESORT for each in formats)
    return {Rank.GRAPHS, Rank.PLAIN} if has_usual else set(Rank)


def _read(member: Member, options: Options) -> Records:
    own = format_of(member, options)
    if own is None or own.read is None:
        raise ValueError(
            "its name does not tell its format; give the option format, one of "
            + ", ".join(FORMAT_NAMED)
        )
    if options.format == COUNTS.name and own.contents:
        raise ValueError("counts must be a table, with the names of the genes")
    if options.coordinates is not None and "coordinates" not in own.takes:
        raise ValueError("the option coordinates applies only to a table of points")
    options = replace(options, format=options.format if options.format in own.contents else None)
    if options.companion is None or "companion" in own.takes:
        return own.read(member, options)
    nodes = NodeTable.read(options.companion)
    records = own.read(member, replace(options, companion=None))
    return (nodes.added_to(each) if isinstance(each, Record) else each for each in records)
