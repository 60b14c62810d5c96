from pathlib import Path
from typing import Annotated

import typer

import gromov
from gromov.cli._options import Fgw, Jobs, Paths, Reading
from gromov.cli._output import (
    MATRIX_SUFFIXES,
    note,
    output_file,
    show_progress,
    warn_unless_converged,
    write_matrix,
)


def pairwise(
    paths: Paths,
    reading: Reading,
    fgw: Fgw,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A .csv, .tsv or .npy file. By default CSV is printed."
        ),
    ] = None,
    others: Annotated[
        list[Path] | None, typer.Option(help="Graphs for the columns, if not those of the rows.")
    ] = None,
    cost: Annotated[bool, typer.Option("--cost", help="Give costs and not distances.")] = False,
    n_jobs: Jobs = -1,
) -> None:
    """The matrix of distances between all graphs."""
    with output_file(output, MATRIX_SUFFIXES, [*paths, *(others or [])]) as matrix_file:
        rows = reading.read(paths)
        columns = reading.read(others) if others else None
        result = gromov.pairwise(
            rows, columns, **fgw.keywords, n_jobs=n_jobs, progress=show_progress()
        )
        matrix = result.cost if cost else result.distance
        write_matrix(matrix_file, matrix, rows.names, (columns or rows).names)
    warn_unless_converged(result.converged)
    if output:
        note(f"wrote a {matrix.shape[0]} x {matrix.shape[1]} matrix to {output}")
