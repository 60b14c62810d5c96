import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import gromov
from gromov._adapters.molecules import MOLECULE_OPTIONS
from gromov.cli._options import Comparison, CsvOutput, Jobs, Paths, graphs_named, note_options
from gromov.cli._output import TABLE_SUFFIXES, output_file, show_progress, write_rows
from gromov.cli._reading import Reading

_NEIGHBOURS = 5


def nearest(
    paths: Paths,
    reading: Reading,
    fgw: Comparison,
    queries: Annotated[
        list[Path] | None,
        typer.Option("--query", help="Graphs to look up. By default each of PATHS among the rest."),
    ] = None,
    smiles: Annotated[
        list[str] | None, typer.Option("--smiles", help="A molecule to look up, as SMILES.")
    ] = None,
    names: Annotated[
        list[str] | None, typer.Option("--graph", "-g", help="Look up only the graph of this name.")
    ] = None,
    k: Annotated[
        int | None,
        typer.Option("--k", "-k", min=1, help="How many to find.", show_default=str(_NEIGHBOURS)),
    ] = None,
    output: CsvOutput = None,
    n_jobs: Jobs = -1,
) -> None:
    """The graphs nearest to each query."""
    with output_file(output, TABLE_SUFFIXES, [*paths, *(queries or []), *reading.tables]) as file:
        graphs = reading.read(paths)
        asked = _asked(reading, queries or [], smiles or [], graphs._holds_molecules) or graphs
        are_own = asked is graphs
        if names:
            asked = gromov.Dataset(graphs_named(asked, names))
        available = len(graphs) - are_own
        k = k or min(_NEIGHBOURS, available)
        if not 1 <= k <= available:
            raise ValueError(f"cannot find {k or 1} nearest among {available} other graphs")
        finds_itself = bool(names) and are_own
        result = gromov.nearest(
            None if asked is graphs else asked,
            graphs,
            k + finds_itself,
            **fgw.keywords,
            n_jobs=n_jobs,
            progress=show_progress(),
        )
        write_rows(file, _rows(asked, graphs, result, k))
        note_options(result.options)


def _asked(
    reading: Reading, paths: list[Path], smiles: list[str], are_molecules: bool
) -> gromov.Dataset:
    for path in (path for path in paths if are_molecules and not os.path.exists(path)):
        raise ValueError(f"{path}: there is no such file; a SMILES string goes after --smiles")
    graphs = [*reading.without_targets().read(paths)] if paths else []
    keywords = {key: value for key, value in reading.keywords.items() if key in MOLECULE_OPTIONS}
    keywords["structure"] = keywords["structure"] or "shortest_path"
    return gromov.Dataset(graphs + [gromov.Graph.from_smiles(s, **keywords) for s in smiles])


def _rows(
    asked: gromov.Dataset, graphs: gromov.Dataset, result: Any, k: int
) -> Iterator[list[Any]]:
    columns = {"graph": graphs.names}
    if graphs.targets is not None:
        columns["target"] = np.asarray(graphs.targets).tolist()
    yield ["query", "rank", *columns, "distance"]
    for query, indices, distances in zip(asked, result.indices, result.distance, strict=True):
        found = zip(indices.tolist(), distances.tolist(), strict=True)
        others = [(index, distance) for index, distance in found if graphs[index] is not query]
        for rank, (index, distance) in enumerate(others[:k], 1):
            yield [query.name, rank, *(values[index] for values in columns.values()), distance]
