"""NumPy's .npy and .npz, and what an array of numbers stands for."""

import io
import zipfile
import zlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse

from gromov._base.convert import FloatArray, as_rows
from gromov._base.edges import edges_of_adjacency
from gromov._base.measurements import Measurements
from gromov.io._format import Format, Rank
from gromov.io._members import MAX_FILE_BYTES, Member
from gromov.io._messages import counted, errors_about
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.tables.kind import Kind, only_kind

MAX_SPARSE_ROWS = 10**7


def read_npy(member: Member, options: Options) -> Iterator[Record]:
    data = member.bytes()
    if not data.startswith(b"\x93NUMPY"):
        raise ValueError("it is not a NumPy array file")
    array = np.load(io.BytesIO(data), allow_pickle=False)
    for matrix in array if array.ndim == 3 else [array]:
        yield array_record(as_rows(matrix, "the array"), options.format)


def read_npz(member: Member, options: Options) -> Iterator[Record]:
    """A sparse matrix as SciPy saves it, or else a graph for each array."""
    data = member.bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES >> 30} GiB")
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        is_sparse = {"format", "shape", "data"} <= arrays.keys()
        matrix = scipy.sparse.load_npz(io.BytesIO(data)) if is_sparse else None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError):
        raise ValueError("it is not an archive of NumPy arrays, or it is cut short") from None
    if matrix is not None:
        yield _sparse_record(matrix, options.format)
        return
    for name, array in arrays.items():
        with errors_about(f"its array {name!r}"):
            if len(arrays) > 1 and np.ndim(array) < 2:
                raise ValueError(
                    "it is no matrix, and each array is read as a graph; save the graphs alone"
                )
            for k, rows in enumerate(array if np.ndim(array) == 3 else [array], 1):
                record = array_record(as_rows(rows, "the array"), options.format)
                if len(arrays) > 1:
                    record.name = f"{member.path.stem}/{name}" + f"_{k}" * (array.ndim == 3)
                    record.notes.append("a graph for each array")
                yield record


def _sparse_record(matrix: Any, format: str | None) -> Record:
    if max(matrix.shape) > MAX_SPARSE_ROWS:
        raise ValueError(f"its shape is {matrix.shape}; the limit is {MAX_SPARSE_ROWS} rows")
    if hasattr(matrix, "check_format"):  # SciPy trusts the indices of a file.
        matrix.check_format(full_check=True)
    if format not in (None, Kind.EDGES, Kind.ADJACENCY):
        return array_record(np.asarray(Measurements(matrix).within_the_limit()), format)
    record = square_record(matrix, None, Kind.ADJACENCY)
    record.notes += [] if format else ["a sparse adjacency matrix"]
    return record


def square_record(matrix: Any, node_names: Sequence[Hashable] | None, kind: Kind) -> Record:
    rows, columns = matrix.shape
    if rows != columns:
        raise ValueError(f"it has {rows} rows and {columns} columns, but the {kind} must be square")
    record = Record(rows, node_names=node_names)
    if kind is Kind.MATRIX:
        return replace(record, matrix=matrix)
    _, ends, values, directed = edges_of_adjacency(matrix)
    if np.isnan(values).any():
        raise ValueError(f"the entry {tuple(ends[np.isnan(values)][0].tolist())} is NaN")
    return replace(
        record, ends=ends, edge_attributes={"weight": values}, defaults=Options(directed=directed)
    )


def array_record(array: FloatArray, format: str | None) -> Record:
    rows, columns = array.shape
    left = array[:, :2]
    holds_ends = columns in (2, 3) and bool(
        np.all((left == left.round()) & (left >= 0) & (left < 2**63))
    )
    fits = {Kind.EDGES: holds_ends, Kind.POINTS: True}
    fits |= dict.fromkeys([Kind.MATRIX, Kind.ADJACENCY], rows == columns)
    kind = Kind(format) if format else only_kind(fits)
    if kind is Kind.POINTS:
        notes = [] if format else [f"points with {counted(columns, 'coordinate')}"]
        return Record(rows, points=array, notes=notes)
    if kind is not Kind.EDGES:
        return square_record(array, None, kind)
    if not holds_ends:
        raise ValueError("edges need two columns of node numbers, and at most one more")
    names, ends = np.unique(left.astype(np.int64), return_inverse=True)
    attributes = {"3": array[:, 2]} if columns == 3 else {}
    return Record(
        len(names), ends.reshape(-1, 2), node_names=names.tolist(), edge_attributes=attributes
    )


CONTENTS = (Kind.EDGES, Kind.POINTS, Kind.MATRIX, Kind.ADJACENCY)
NPY = Format(None, "npy", read_npy, Rank.PLAIN, contents=CONTENTS)
NPZ = Format(None, "npz", read_npz, Rank.LAST_RESORT, contents=CONTENTS)
