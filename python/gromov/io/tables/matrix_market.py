"""Matrix Market, through SciPy.

SciPy reads a number only as far as it understands it, so that 1.0D-05 and 1,5 would be 1, and it
passes over the rest of a line. The text is therefore checked and tidied first.
"""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse

from gromov._base.measurements import Measurements
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._messages import counted
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.tables.arrays import CONTENTS, MAX_SPARSE_ROWS, array_record, square_record
from gromov.io.tables.kind import Kind

_COMMENT = r"%(?<!%%)(?!%?(?i:MatrixMarket)).*"
_NOT_A_NUMBER = re.compile(
    r"(?<!\S)(?![-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)(?!\S))\S+",
    re.I | re.A,
)


def read_matrix_market(member: Member, options: Options) -> Iterator[Record]:
    matrix, doubts = load_matrix(member)
    rows, columns = matrix.shape
    if not scipy.sparse.issparse(matrix) or options.format in (Kind.POINTS, Kind.MATRIX):
        record = array_record(np.asarray(Measurements(matrix).within_the_limit()), options.format)
    elif rows != columns:
        raise ValueError(
            f"it has {rows} rows and {columns} columns, but the adjacency must be square; for "
            "counts from 10x give the folder with barcodes.tsv, and for points --format points"
        )
    else:
        record = square_record(matrix, range(1, rows + 1), Kind.ADJACENCY)
    record.doubts += doubts
    yield record


def load_matrix(member: Member) -> tuple[Any, list[str]]:
    """A dense or sparse matrix of real numbers, and the doubts about it."""
    import scipy.io

    banner, _, body = member.text(ignoring=_COMMENT).lstrip().partition("\n")
    # As real numbers, none overflows or loses a fraction.
    banner = re.sub(r"(?i)(?<=\s)(unsigned-)?integer\b", "real", " ".join(banner.split()))
    body = _tidied(body.strip())
    data = f"{banner}\n{body}\n".encode()
    rows, columns, entries, layout, field, symmetry = scipy.io.mminfo(io.BytesIO(data))
    if max(rows, columns) > MAX_SPARSE_ROWS:
        raise ValueError(f"it is {rows} x {columns}; the limit is {MAX_SPARSE_ROWS} rows")
    if field == "complex":
        raise ValueError("it holds complex numbers")
    if not rows * columns or (symmetry != "general" and rows != columns):
        raise ValueError(f"a {symmetry} matrix cannot be {rows} x {columns}")
    if entries > len(data):
        raise ValueError(f"it announces {entries} entries, but is cut short")
    matrix = scipy.io.mmread(io.BytesIO(data))
    width = 2 * (layout == "coordinate") + (field != "pattern")
    if longer := re.search(rf"\n(?:[^ \n]++ ){{{width}}}.*", body):
        return matrix, [
            f"its first line allows {counted(width, 'number')} in a row, so the rest of "
            f"{longer[0][1:]!r} was left out"
        ]
    return matrix, []


def _tidied(body: str) -> str:
    """Numbers in the usual form, one space apart. Millions of plain counts need no slow pass."""
    if body.encode().translate(None, b"0123456789 \n"):
        body = re.sub(r"(?<=[\d.])(?:[dD](?=[-+]?\d)|(?=[-+]\d{3}))", "e", body).replace("−", "-")
        if wrong := _NOT_A_NUMBER.search(body):
            raise ValueError(f"it holds {wrong[0][:40]!r}, not a number in the form 1234.5")
        body = re.sub(r"(?<!\S)\+|[^\S\n]", " ", body)
    if any(gap in body for gap in ("  ", " \n", "\n ", "\n\n")):
        body = "\n".join(" ".join(words) for line in body.split("\n") if (words := line.split()))
    return body


MATRIX_MARKET = Format(None, "mtx", read_matrix_market, contents=CONTENTS)
