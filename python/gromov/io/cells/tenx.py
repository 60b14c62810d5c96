"""What Cell Ranger and Space Ranger of 10x Genomics write: counts, and the positions of spots.

The counts are matrix.mtx with features.tsv and barcodes.tsv, or one HDF5 file. In a deposit, the
files of several samples often lie in one folder, each with its sample's name in front.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from gromov._base.extras import import_extra
from gromov._base.measurements import Measurements, made_distinct
from gromov.io._format import Format, Source
from gromov.io._members import MAX_FILE_BYTES, Member
from gromov.io._messages import counted, errors_about, listed
from gromov.io._options import Options
from gromov.io._record import Record, look_up
from gromov.io._table import Cells, plain_word
from gromov.io._table_text import parse_table
from gromov.io.cells.places import Names, Places
from gromov.io.tables.matrix_market import load_matrix
from gromov.io.tables.nodes import NodeTable

_MATRIX = r"(?:sample_)?(?P<kind>filtered|raw)_(?:feature|gene)_bc_matri(?:x|ces)(?:_h5)?"
_COUNTS = re.compile(
    rf"(?P<sample>.*?)(?:(?:{_MATRIX}(?:(?<=ces)/[^/]+(?=/))?[-_./])?matrix\.mtx|"
    rf"{_MATRIX.replace('kind', 'h5')}\.h5)",
    re.I,
)
_OUTPUTS = re.compile(
    rf"(?:spatial|analysis|deconvolution)/.*|{_MATRIX}[-_./].*|[^/]*\.(?:html|cloupe|ba[im]|png|jpg)"
    r"|(?:metrics_summary|spatial_enrichment|probe_set|feature_reference)\.csv|[^/]*\.h5"
    r"|scalefactors_json\.json|tissue_positions(?:_list)?\.\w+",
    re.I,
)
_POSITIONS = [
    f"{folder}tissue_positions{ending}"
    for ending in (".csv", "_list.csv", ".parquet")
    for folder in ("spatial/", "")
]
_GENES = "Gene Expression"
_KINDS = ("geneexpression", "antibodycapture", "crisprguidecapture", "peaks")
_ENSEMBL_ID = re.compile(r"ENS[A-Z]*G\d")


class Counts(NamedTuple):
    """`matrix` has a row for each barcode. The other three lists describe its columns."""

    matrix: Any
    barcodes: Cells
    ids: Cells
    names: Cells
    kinds: Cells
    doubts: Sequence[str] = ()


class Files(NamedTuple):
    """Those of one matrix. An HDF5 file needs no others."""

    matrix: Member
    features: Member | None
    barcodes: Member | None
    is_raw: bool

    @property
    def rank(self) -> tuple[bool, bool]:
        """Filtered counts come first, and then text, which needs no extra."""
        return self.is_raw, self.matrix.suffix == ".h5"


def find_samples(members: Sequence[Member], options: Options) -> Iterator[Source]:
    """A sample is the start that the paths of its files share: a folder, and perhaps a name."""
    if not any(member.suffix in (".mtx", ".h5") for member in members):
        return
    member_at = {member.path.as_posix(): member for member in members}
    in_any_case = {path.lower(): member for path, member in member_at.items()}

    def first(start: str, *endings: str) -> Member | None:
        return next(filter(None, (in_any_case.get(start.lower() + e) for e in endings)), None)

    samples: dict[str, list[Files]] = {}
    for path, member in member_at.items():
        if match := _COUNTS.fullmatch(path):
            start = path[: -len("matrix.mtx")]
            features = first(start, "features.tsv", "genes.tsv", "features.txt", "genes.txt")
            barcodes = first(start, "barcodes.tsv", "barcodes.txt")
            is_raw = (match["kind"] or match["h5"] or "").lower() == "raw"
            if match["h5"] or barcodes:
                own = Files(member, features, barcodes, is_raw)
                samples.setdefault(match["sample"], []).append(own)
    for start, matrices in samples.items():
        best = [own for own in matrices if own.rank == min(each.rank for each in matrices)]
        parts = {part.path for own in matrices for part in own[:3] if part}
        parts |= {
            member.path
            for path, member in member_at.items()
            if path.startswith(start) and _OUTPUTS.fullmatch(path[len(start) :])
        }
        name = PurePath(start.rstrip("-_. ").removesuffix("/outs/"))
        read = partial(read_sample, best, first(start, *_POSITIONS), options)
        yield Source(name.parent / f"{name.name}.10x", best[0].matrix.shown, read, parts)


def read_sample(
    matrices: Sequence[Files], positions: Member | None, options: Options
) -> Iterator[Record]:
    """A node table gives the coordinates of a sample that has none, and otherwise attributes."""
    files, *others = matrices
    if others:
        raise ValueError(f"{others[0].matrix.shown} has counts of this sample too; give only one")
    counts = _from_hdf5(files.matrix) if files.matrix.suffix == ".h5" else _from_text(files)
    genes, notes = _chosen_features(counts, options.features)
    table = options.companion
    if table and (
        positions is None or positions.suffix == ".parquet" or table.path == positions.path
    ):
        positions, table = table, None
    if options.coordinates == ["X"]:
        points = np.asarray(_chosen_features(counts, None)[0].within_the_limit(), dtype=np.float64)
        record = Record(len(points), points=points, notes=["coordinates from the counts"])
        record.measurements = genes if options.features else None
    elif positions is None:
        raise ValueError(
            "it has no coordinates; give the folder that also holds spatial/tissue_positions.csv, "
            "or a node_table, or place the cells by their counts with --coordinates X"
        )
    elif positions.suffix == ".parquet":
        raise ValueError(f"Parquet is not read; save {positions.shown} as tissue_positions.csv")
    else:
        barcodes = Names("barcode", counts.barcodes, 0)
        record, _ = Places.read(positions, options).of_cells(
            [barcodes], len(barcodes.cells), options
        )
        record.measurements = genes if genes.columns else None
    record = replace(record, node_names=counts.barcodes, notes=record.notes + notes)
    record.doubts += counts.doubts
    yield record if table is None else NodeTable.read(table).added_to(record)


def _chosen_features(
    counts: Counts, wanted: Sequence[str] | None
) -> tuple[Measurements, list[str]]:
    """By default the genes, without antibodies, guides or peaks. Any may be named, also by id."""
    if wanted is None:
        columns = [
            k for k, kind in enumerate(counts.kinds) if plain_word(kind) == plain_word(_GENES)
        ]
        columns = columns or [*range(len(counts.names))]
        names = made_distinct(counts.names[k] for k in columns)
    else:
        distinct = made_distinct(counts.names)
        column_of = {name: k for names in (counts.ids, distinct) for k, name in enumerate(names)}
        columns = [look_up(column_of, name, "feature") for name in wanted]
        for name, column in zip(wanted, columns, strict=True):
            alike = [k for k, own in enumerate(counts.names) if own.lower() == name.lower()]
            is_id = name == counts.ids[column] != counts.names[column]
            if not is_id and len({counts.kinds[k] for k in alike if counts.names[k] == name}) > 1:
                ways = [f"{counts.kinds[k]} ({counts.ids[k]})" for k in alike]
                raise ValueError(f"{name!r} is both {' and '.join(ways)}; name it by its id")
        names = made_distinct(distinct[k] for k in columns)
    notes = [f"counts of {counted(len(columns), 'feature')}"]
    if wanted is None and len(columns) < len(counts.names):
        used = {counts.kinds[k] for k in columns}
        notes.append(f"not used: {listed(sorted({*counts.kinds} - used))}")
    return Measurements(counts.matrix[:, columns], names), notes


def _from_text(files: Files) -> Counts:
    if files.features is None or files.barcodes is None:
        raise ValueError("features.tsv is missing; give the whole folder")
    matrix, doubts = load_matrix(files.matrix)
    features, barcodes = _rows_of(files.features), _rows_of(files.barcodes)
    if matrix.shape != (len(features), len(barcodes)) == matrix.shape[::-1]:
        matrix = matrix.T  # As AnnData's users write it.
    if matrix.shape != (len(features), len(barcodes)):
        raise ValueError(
            f"it is {matrix.shape[0]} x {matrix.shape[1]}, but {files.features.path.name} has "
            f"{counted(len(features), 'row')} and {files.barcodes.path.name} has {len(barcodes)}"
        )
    names = [row[0] for row in barcodes]
    return Counts(scipy.sparse.csr_array(matrix.T), names, *_described(features), doubts)


def _described(features: list[Cells]) -> tuple[Cells, Cells, Cells]:
    """Ids, names and kinds. 10x has them in that order, but a deposit may have any."""
    columns = [*map(list, zip(*features, strict=True))]
    stated = (own for own in columns if any(plain_word(cell) in _KINDS for cell in {*own}))
    kinds = next(stated, columns[2] if columns[2:] else [""] * len(features))
    others = [own for own in columns if own is not kinds][:2] or columns
    others.sort(key=lambda own: -sum(1 for cell in own if _ENSEMBL_ID.match(cell)))
    names = [name or own for own, name in zip(others[0], others[-1], strict=True)]
    return others[0], names, [kind or _GENES for kind in kinds]


def _rows_of(member: Member) -> list[Cells]:
    with errors_about(member.path.name):
        return parse_table(member.text()).grid.tolist()


def _from_hdf5(member: Member) -> Counts:
    h5py, data = import_extra("h5py", "cells"), member.bytes()

    def array(group: Any, name: str) -> Any:
        if group[name].nbytes > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES >> 30} GiB")
        return group[name][()]

    def texts(group: Any, name: str) -> Cells:
        return [text.decode() for text in array(group, name).tolist()]

    try:
        with h5py.File(io.BytesIO(data)) as file:
            if "matrix" in file:
                group = file["matrix"]
                features = [texts(group["features"], k) for k in ("id", "name", "feature_type")]
            else:  # Before Cell Ranger 3, a group for the genome.
                (group,) = file.values()
                features = [texts(group, "genes"), texts(group, "gene_names")]
                features.append([_GENES] * len(features[0]))
            barcodes = texts(group, "barcodes")
            values, indices, starts = (array(group, k) for k in ("data", "indices", "indptr"))
        (count,) = {*map(len, features)}
        matrix = scipy.sparse.csr_array((values, indices, starts), shape=(len(barcodes), count))
        matrix.check_format(full_check=True)
    except MemoryError:
        raise
    except Exception as error:  # Those of h5py have no common base.
        raise ValueError(f"it cannot be read as counts from 10x: {error}") from None
    return Counts(matrix, barcodes, features[0], features[1], features[2])


TENX = Format(None, gather=find_samples)
