"""A graph for each slide of a file that holds several."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gromov._adapters.slides import slides_among
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.tables.nodes import in_order


def each_slide(
    spots: Record, options: Options, libraries: Collection[str] = ()
) -> Iterator[Record]:
    """A column that an option names is data of the nodes, and divides nothing."""
    free = {name: of for name, of in spots.node_attributes.items() if not options.uses(name)}
    columns, slides = slides_among(free, np.asarray(spots.points).shape[1], libraries)
    if not slides:
        yield spots
    for name, rows in slides.items():
        notes = [*spots.notes, f"a graph for each value of {' and '.join(columns)}"]
        yield replace(only_spots(spots, rows), name=name, notes=notes, doubts=[*spots.doubts])


def only_spots(spots: Record, rows: Sequence[int]) -> Record:
    genes, names = spots.measurements, spots.node_names
    return replace(
        spots,
        size=len(rows),
        rows=np.array(rows) if spots.rows is None else spots.rows[rows],
        points=np.asarray(spots.points)[rows],
        node_names=None if names is None else [names[row] for row in rows],
        node_attributes={key: in_order(of, rows) for key, of in spots.node_attributes.items()},
        measurements=genes and replace(genes, matrix=genes.matrix[rows]),
    )
