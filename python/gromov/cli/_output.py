"""What commands print and write. Results go to standard output, all else to standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gromov._base.atomic import atomic_path, blamed_on
from gromov.io._messages import listed
from gromov.io._outputs import STANDARD_OUTPUT, require_no_input, write_rows
from gromov.io._write import require_replaceable

TABLE_SUFFIXES = (".csv", ".tsv")
MATRIX_SUFFIXES = (*TABLE_SUFFIXES, ".npy")

_being_written: set[Path] = set()


@cache
def note(message: str) -> None:
    """Prints each message once in a command, which may read several sets of files alike."""
    print("gromov:", _printable(" ".join(message.split())), file=sys.stderr)


@contextmanager
def logged_notes() -> Iterator[None]:
    """Prints what the library logs as notes."""

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            note(record.getMessage())

    logger, handler = logging.getLogger("gromov"), Notes()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def show_progress() -> bool:
    return sys.stderr.isatty()


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    with blamed_on(STANDARD_OUTPUT):
        for name, value in fields.items():
            print(f"{name:{width}}  {_printable(str(value))}")


def warn_unless_converged(converged: ArrayLike) -> None:
    if not np.all(converged):
        note("warning: a search stopped at --max-iterations, so its value may be too high")


@contextmanager
def output_file(
    path: Path | None, suffixes: Sequence[str], inputs: Iterable[Path | None] = ()
) -> Iterator[Path | None]:
    """Where to write an optional output, which appears at `path` when the block ends well.

    Enter it before the long work: it fails if `path` is unwritable, an input or another output.
    """
    if path is None:
        yield None
        return
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"cannot write {path}: its name must end in one of {listed(suffixes)}")
    place = path.resolve()
    if place in _being_written:
        raise ValueError(f"cannot write {path} twice; give each output its own file")
    require_no_input(path, filter(None, inputs))
    if path.suffix.lower() in (".graphml", ".zip"):
        require_replaceable(path)
    _being_written.add(place)
    try:
        with atomic_path(path) as draft:
            yield draft
    finally:
        _being_written.remove(place)


@contextmanager
def graph_file(path: Path | None, inputs: Iterable[Path | None]) -> Iterator[Path | None]:
    """An `output_file` for `gromov.write`, which sees only the draft and not what it replaces."""
    with output_file(path, (".graphml", ".zip"), inputs) as draft:
        if path is not None:
            require_replaceable(path)
        yield draft


def require_outside(store: Path | None, inputs: Iterable[Path]) -> None:
    if store and any(store.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise ValueError(f"cannot write {store} among the inputs: the next run would read it")


def write_matrix(
    path: Path | None, matrix: NDArray[Any], rows: Sequence[Any], columns: Sequence[Any]
) -> None:
    """As .npy, or as a table whose first row and column hold the names."""
    if path is not None and path.suffix.lower() == ".npy":
        with blamed_on(path), path.open("wb") as file:
            # Given a real file, NumPy writes past Python and drops the cause of a failure.
            np.save(SimpleNamespace(write=file.write), matrix)
    else:
        body = ([name, *row.tolist()] for name, row in zip(rows, matrix, strict=True))
        write_rows(path, chain([["", *columns]], body))


def _printable(text: str) -> str:
    """Keeps control characters in users' names from acting on the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
