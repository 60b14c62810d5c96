"""The loop that keeps tiles in flight and puts the finished ones in their place."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from gromov._base.progress import ProgressCallback
from gromov._tiled.cluster import Cluster
from gromov._tiled.earlier import as_stored_with_earlier_defaults
from gromov._tiled.job import Grid, Job, Matrices, Tile
from gromov._tiled.store import Store, describe, is_vacant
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
        if earlier := as_stored_with_earlier_defaults(job, path):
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
