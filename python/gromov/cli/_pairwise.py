from pathlib import Path
from typing import Annotated

import typer

from gromov import plot as draw
from gromov.cli._methods import Method
from gromov.cli._options import Jobs, Paths, Plot, Reading
from gromov.cli._output import (
    MATRIX_SUFFIXES,
    note,
    output_file,
    warn_unless_converged,
    write_matrix,
)
from gromov.cli._pictures import SQUARE, picture_file
from gromov.plot._matrices import are_real_values


def pairwise(
    paths: Paths,
    reading: Reading,
    method: Method,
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
    plot: Plot = None,
    plot_map: Annotated[Path | None, typer.Option(help="Draw a 2-D map of the graphs.")] = None,
    n_jobs: Jobs = -1,
) -> None:
    """The matrix of distances between all graphs."""
    if others and (plot or plot_map):
        raise ValueError("a picture needs the distances within one dataset, so not --others")
    with picture_file(plot, SQUARE) as matrix_axes, picture_file(plot_map, SQUARE) as map_axes:
        # Innermost, so that the matrix is kept even if drawing fails.
        with output_file(
            output, MATRIX_SUFFIXES, [*paths, *(others or []), *reading.tables]
        ) as file:
            rows = method.read(reading, paths)
            columns = method.read(reading, others) if others else None
            result = method.pairwise(rows, columns, n_jobs)
            matrix = result.cost if cost else result.distance
            write_matrix(file, matrix, rows.names, (columns or rows).names)
        if matrix_axes:
            classes = (
                None if rows.targets is None or are_real_values(rows.targets) else rows.targets
            )
            draw.distance_matrix(result.distance, groups=classes, names=rows.names, ax=matrix_axes)
        if map_axes:
            draw.distance_map(result.distance, groups=rows.targets, names=rows.names, ax=map_axes)
    warn_unless_converged(method.is_sliced or result.converged)
    if output:
        note(f"wrote a {matrix.shape[0]} x {matrix.shape[1]} matrix to {output}")
