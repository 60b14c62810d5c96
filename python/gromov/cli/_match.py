from typing import Annotated, Literal

import typer

import gromov
from gromov import plot as draw
from gromov.cli._options import (
    Comparison,
    CsvOutput,
    Jobs,
    Names,
    Paths,
    Plot,
    note_alpha,
    two_graphs,
)
from gromov.cli._output import TABLE_SUFFIXES, note, output_file, show_progress, write_rows
from gromov.cli._pictures import WIDE, picture_file
from gromov.cli._reading import Reading


def match(
    paths: Paths,
    reading: Reading,
    fgw: Comparison,
    method: Annotated[
        Literal["fgw", "multiscale"],
        typer.Option(help="multiscale is fgw for huge graphs.", rich_help_panel="Distance"),
    ] = "fgw",
    names: Names = None,
    output: CsvOutput = None,
    plot: Plot = None,
    n_jobs: Jobs = -1,
) -> None:
    """A one-to-one correspondence between the nodes of two graphs."""
    with (
        picture_file(plot, WIDE) as axes,
        output_file(output, TABLE_SUFFIXES, [*paths, *reading.tables]) as file,
    ):
        g, h = two_graphs(reading.read(paths), names)
        result = gromov.match(
            g,
            h,
            method="dense" if method == "fgw" else method,
            **fgw.keywords,
            n_jobs=n_jobs,
            progress=show_progress(),
        )
        only_in_g, only_in_h = result.unmatched
        note_alpha(fgw, result)
        unmatched = [*((node, "") for node in only_in_g), *(("", node) for node in only_in_h)]
        write_rows(file, [(g.name, h.name), *result.pairs, *unmatched])
        if axes:
            draw.matching(g, h, result, ax=axes)
    note(f"{len(result.pairs)} pairs, {len(unmatched)} unmatched, distance {result.distance:.6g}")
