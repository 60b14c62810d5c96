"""The loop that keeps tiles in flight and puts the finished ones in their place."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import is_
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from gromov._base.progress import ProgressCallback
from gromov._graph.graph import Graph
from gromov._tiled.cluster import Cluster
from gromov._tiled.job import Grid, Job, Matrices, Tile
from gromov._tiled.store import Store, describe, is_vacant, read_attributes
from gromov._tiled.threads import Threads


def run_in_memory(job: Job, client: Any, report: ProgressCallback | None) -> Matrices:
    grid = job.grid()
    whole = Matrices(np.empty(grid.shape), np.empty(grid.shape), np.empty(grid.shape, bool))
    workers = Cluster(job, grid, client)
    _run(workers, grid, list(grid.tiles()), partial(grid.place, into=whole), report)
    return whole


def run_into_store(
    job: Job,
    path: Path,
    description: dict[str, Any],
    client: Any,
    n_jobs: int,
    report: ProgressCallback | None,
) -> None:
    """Creates or continues the store. All checks come before the first write.

    Afterwards `description` is the store's own.
    """
    store = None
    if not is_vacant(path):
        if earlier := _as_stored_with_earlier_defaults(job, path):
            job = earlier
            description.update(describe(job))
        store = Store(path, description)
    if store and not store.unfinished():
        return

    def workers_for(grid: Grid) -> Threads | Cluster:
        return Threads(job, grid, n_jobs) if client is None else Cluster(job, grid, client)

    grid = store.grid if store else job.grid()
    workers = workers_for(grid)
    if store is None:
        Store.create(path, description, grid)
        store = Store(path, description)
        if store.grid != grid:  # Another release created it first.
            workers = workers_for(store.grid)
    with store.writing() as tiles:
        _run(workers, store.grid, tiles, store.write, report)


def _as_stored_with_earlier_defaults(job: Job, path: Path) -> Job | None:
    """The job with the nodes of graphs without edges 1 apart, if that is what the store holds."""

    def earlier(graph: Graph) -> Graph:
        source = graph._source.with_earlier_default()
        return graph if source is graph._source else graph._replace(source=source)

    graphs, others = [*map(earlier, job.graphs)], job.others and [*map(earlier, job.others)]
    if all(map(is_, [*graphs, *(others or ())], [*job.graphs, *(job.others or ())])):
        return None
    job, stored = replace(job, graphs=graphs, others=others), read_attributes(path)
    if any(stored.get(side) != own for side, own in describe(job).items() if side != "options"):
        return None
    warnings.warn(
        f"in {path} the nodes of a graph without edges are 1 apart, as before gromov 0.3.0, and "
        "they stay so; to have them 2 apart, delete it and start again",
        stacklevel=1,
    )
    return job


def _run(
    workers: Threads | Cluster,
    grid: Grid,
    tiles: list[Tile],
    keep: Callable[[Tile, Matrices], None],
    report: ProgressCallback | None,
) -> None:
    total = sum(map(grid.pairs, grid.tiles()))
    done = total - sum(map(grid.pairs, tiles))
    waiting = iter(tiles)
    in_flight: dict[Tile, Any] = {}
    finished: SimpleQueue[Tile] = SimpleQueue()
    report = report or (lambda done, total: None)
    try:
        report(done, total)
        while done < total:
            for tile in islice(waiting, max(0, workers.capacity() - len(in_flight))):
                in_flight[tile] = workers.submit(tile)
                in_flight[tile].add_done_callback(lambda _, tile=tile: finished.put(tile))
            try:
                tile = finished.get(timeout=0.25)
            except Empty:  # Meanwhile, workers may have come or gone.
                continue
            keep(tile, workers.result(in_flight[tile]))
            del in_flight[tile]
            done += grid.pairs(tile)
            report(done, total)
    finally:
        workers.close(list(in_flight.values()))
