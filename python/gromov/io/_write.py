"""Graphs to GraphML and to the TU format."""

from collections.abc import Iterable
from pathlib import Path

from numpy.typing import ArrayLike

from gromov._base.atomic import atomic_path, scratch_beside
from gromov._graph.dataset import Dataset
from gromov._graph.graph import Graph
from gromov.io._options import StrPath
from gromov.io.networks.graphml_writer import is_written_graphml, write_graphml
from gromov.io.networks.tu_writer import is_written_tu, write_tu, write_tu_zip

_GRAPHML_SUFFIXES = (".graphml", ".graphml.gz")


def write(
    graphs: Graph | Iterable[Graph], path: StrPath, *, targets: ArrayLike | None = None
) -> None:
    """Saves one graph or many, so that `read` gives them back whole and other programs read them.

    Args:
        path: NAME.graphml or NAME.graphml.gz for GraphML; NAME.zip, or a name without an extension,
            for a TU archive or folder. The output appears whole or not at all, and replaces only
            what gromov wrote.
        targets: One per graph. By default those of a `Dataset`.
    """
    if targets is None and isinstance(graphs, Dataset):
        targets = graphs.targets
    dataset = Dataset([graphs] if isinstance(graphs, Graph) else graphs, targets=targets)
    if not dataset:
        raise ValueError("graphs is empty, so there is nothing to write")
    path = Path(path).expanduser()
    values = [None] * len(dataset) if dataset.targets is None else dataset.targets.tolist()
    if path.name.lower().endswith((*_GRAPHML_SUFFIXES, ".zip")):
        require_replaceable(path)
        writer = write_tu_zip if path.suffix.lower() == ".zip" else write_graphml
        with atomic_path(path) as draft:
            writer(dataset, values, draft)
    elif path.is_dir() or not (path.suffix or path.exists()):
        require_replaceable(folder := path.resolve())
        with scratch_beside(folder) as scratch:
            write_tu(dataset, values, draft := scratch / "new" / folder.name)
            if folder.exists():
                folder.rename(scratch / "old")
            draft.rename(folder)
    else:
        raise ValueError(f"cannot write {path}: give a .graphml file, a .zip or a folder")


def require_replaceable(path: Path) -> None:
    """Refuses a place for graphs where something would be lost that gromov did not write."""
    if not (path.is_file() or path.is_dir()):
        return
    if path.is_dir():
        is_free = is_written_tu(path)
    elif path.name.lower().endswith(_GRAPHML_SUFFIXES):
        is_free = path.stat().st_size == 0 or is_written_graphml(path)
    else:
        is_free = path.stat().st_size == 0 or is_written_tu(path)
    if not is_free:
        raise ValueError(
            f"cannot write {path}: it exists and holds something that gromov did not write; "
            "remove it, or give another name"
        )
