"""What gromov knows of a file format. Each reader's module defines its own `Format`."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePath

from gromov.io._members import Member
from gromov.io._options import Options
from gromov.io._record import Record

# A reader yields an error in place of one bad graph, and raises if it cannot go on.
Records = Iterator[Record | ValueError]


@dataclass(frozen=True)
class Source:
    """A file, or a set of files, to read graphs from. `path` names its graphs."""

    path: PurePath
    shown: str
    records: Callable[[], Iterable[Record | ValueError]]
    parts: Collection[PurePath] = ()
    """The files of a set, none of which is then read alone."""

    def loaded(self) -> list[Record | ValueError]:
        """Never empty. If the file cannot be read, only the error."""
        try:
            return list(self.records()) or [ValueError("it holds no graphs")]
        except (ValueError, TypeError, OverflowError) as error:
            return [ValueError(error)]
        except RecursionError:
            return [ValueError("it is nested too deeply")]


class Rank(Enum):
    """Whether a file that lies in a folder or a zip is taken for graphs."""

    GRAPHS = auto()
    """Always."""
    PLAIN = auto()
    """Not beside files of graphs, where it usually holds notes."""
    LAST_RESORT = auto()
    """Only where nothing else is, as it may hold all sorts of things."""


@dataclass(frozen=True)
class Format:
    name: str | None
    """The value of the option `format` that chooses it, or None if only file names do."""
    suffixes: str | None = None
    """A regular expression for its suffixes, in lower case and without the dot."""
    read: Callable[[Member, Options], Records] | None = None
    rank: Rank = Rank.GRAPHS
    is_loose: bool = False
    """Whether other formats go by its suffixes too, so that the option `format` overrules them."""
    contents: Collection[str] = ()
    """The values of the option `format` that say what its file holds. `read` sees no others."""
    takes: Collection[str] = ()
    """Which of the options "coordinates", "chains" and "companion" `read` follows."""
    companions: Callable[[Sequence[Member]], dict[PurePath, Member]] | None = None
    """Finds, by the path of each of its files, the table of nodes that goes with it."""
    gather: Callable[[Sequence[Member], Options], Iterable[Source]] | None = None
    """In place of `read`, where the format is a set of files: finds the sets among all files."""
    unpack: Callable[[Member], list[Member]] | None = None
    """In place of `read`, where its file stands for several of another format."""

    def has_suffix(self, suffix: str) -> bool:
        return bool(self.suffixes and re.fullmatch(rf"\.(?:{self.suffixes})", suffix))
