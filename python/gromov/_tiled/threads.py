"""Tiles on this machine's threads."""

import threading
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from gromov._tiled.job import Grid, Job, Matrices, Tile, solve_tile


class Threads:
    """Solves one tile per thread. Closing it cancels what runs, and joins the threads."""

    def __init__(self, job: Job, grid: Grid, n_jobs: int) -> None:
        self._job = job
        self._grid = grid
        self._count = job.threads(grid, n_jobs)
        self._pool = ThreadPoolExecutor(self._count, "gromov")
        self._closed = threading.Event()

    def capacity(self) -> int:
        """The tiles to keep in flight, so that no thread waits while one is stored."""
        return 2 * self._count

    def submit(self, tile: Tile) -> Future[Matrices]:
        rows, columns = self._grid.cells(tile)
        others = None if self._grid.is_diagonal(tile) else self._job.columns[columns]
        graphs = self._job.graphs[rows]
        return self._pool.submit(solve_tile, graphs, others, self._job.options, self._poll)

    def result(self, future: Future[Matrices]) -> Matrices:
        return future.result()

    def close(self, unfinished: list[Future[Matrices]]) -> None:
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)

    def _poll(self) -> None:
        if self._closed.is_set():
            raise CancelledError
