"""From paths to a dataset."""

import os
from contextlib import ExitStack
from pathlib import Path

from gromov.io._dataset import Dataset
from gromov.io._members import members_of
from gromov.io._tu import find_datasets, read_tu


def read(
    path: str | os.PathLike[str],
    *,
    structure: str = "shortest_path",
    unreachable: float | None = None,
) -> Dataset:
    """Reads a dataset in the TU format from a folder or a zip."""
    with ExitStack() as archives:
        datasets = find_datasets(members_of(Path(path), archives))
        records = [r for where, parts in datasets.items() for r in read_tu(where.name, parts)]
    if not records:
        raise ValueError(f"{path}: it holds no graphs")
    targets = [record.target for record in records]
    graphs = (record.graph(structure, unreachable) for record in records)
    return Dataset(graphs, targets=None if None in targets else targets)
