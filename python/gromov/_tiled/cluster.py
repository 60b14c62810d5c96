"""Tiles on a Dask cluster."""

import pickle
import pkgutil
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from gromov._base import version
from gromov._base.extras import import_extra
from gromov._graph.graph import Graph
from gromov._solve.options import Options
from gromov._tiled.job import Grid, Job, Matrices, Tile, solve_tile

# The graphs of each row of tiles and of each column, pickled, so that they travel between workers
# as plain bytes.
Blocks = tuple[list[bytes], list[bytes]]


def connect(address: str) -> Any:
    """A client of the scheduler at `address`, to be used in a `with` statement."""
    if not address.strip():
        raise ValueError("the scheduler's address is empty; it looks like tcp://HOST:8786")
    distributed = import_extra("distributed", "distributed")
    try:
        return distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def check_client(client: Any) -> None:
    if not isinstance(client, import_extra("distributed", "distributed").Client):
        raise TypeError(f"client must be a distributed.Client, not {type(client).__name__}")
    if client.asynchronous:
        raise ValueError("client must not be asynchronous")
    if client.status != "running":
        raise ValueError(f"client is {client.status}")


class Cluster:
    """Solves one tile per worker thread. Closing it releases the run's data on the cluster."""

    def __init__(self, job: Job, grid: Grid, client: Any) -> None:
        self._job = job
        self._grid = grid
        self._client = client
        self._run = uuid.uuid4().hex
        self._threads: int | None = None
        self._next_count = 0.0
        self._blocks: Any = None
        # A worker that cannot import a task's function dies without telling the client why.
        with self._failures_explained():
            answers = client.run(pkgutil.resolve_name, "gromov:__version__", on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, ImportError):
                raise ImportError(f"the Dask worker {worker} cannot import gromov: {answer}")
            if isinstance(answer, str):
                _require_same_release(answer, version.__version__)

    def capacity(self) -> int:
        """The tiles to keep in flight. It follows the cluster's size."""
        if self._threads is None or time.monotonic() > self._next_count:
            with self._failures_explained():
                threads = sum(self._client.nthreads().values())
            if threads == 0 and self._threads != 0:
                warnings.warn("the Dask cluster has no workers; waiting for one", stacklevel=1)
            self._threads = threads
            self._next_count = time.monotonic() + 1
        return 4 * self._threads + 4

    def submit(self, tile: Tile) -> Any:
        with self._failures_explained():
            if self._blocks is None:
                self._blocks = self._send_graphs()
            return self._client.submit(
                _solve,
                self._blocks,
                tile.row,
                None if self._grid.is_diagonal(tile) else tile.column,
                self._job.options.stored(),
                version.__version__,
                key=(f"gromov-tile-{self._run}", *tile),
            )

    def result(self, future: Any) -> Matrices:
        with self._failures_explained():
            return Matrices(*future.result())

    def close(self, unfinished: list[Any]) -> None:
        for future in [*unfinished, self._blocks]:
            if future is not None:
                future.release()

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except import_extra("distributed", "distributed").KilledWorker:
            raise ChildProcessError(
                "several Dask workers died on one tile; they may lack memory, or gromov itself"
            ) from None
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise ConnectionError(f"the Dask scheduler dropped the run: {error}") from None
            if isinstance(error.__cause__, ImportError):
                raise ImportError(
                    f"the Dask scheduler lacks a package: {error.__cause__}"
                ) from None
            raise

    def _send_graphs(self) -> Any:
        """As a task and not by scatter(), so that the scheduler can replace them if all workers
        that hold them die.
        """
        height, width = self._grid.tile_shape
        rows = _pickled_blocks(self._job.graphs, height)
        are_same = self._job.others is None and height == width
        blocks = rows, rows if are_same else _pickled_blocks(self._job.columns, width)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(
                pickle.loads, pickle.dumps(blocks), key=f"gromov-graphs-{self._run}"
            )


def _pickled_blocks(graphs: list[Graph], size: int) -> list[bytes]:
    return [pickle.dumps(graphs[start : start + size]) for start in range(0, len(graphs), size)]


def _require_same_release(on_worker: str, on_client: str) -> None:
    if on_worker != on_client:
        raise ValueError(
            f"a Dask worker has gromov {on_worker}, but this machine has {on_client}; "
            "their results could differ"
        )


def _solve(
    blocks: Blocks, row: int, column: int | None, options: dict[str, Any], release: str
) -> tuple[Any, ...]:
    _require_same_release(version.__version__, release)  # For workers that join later.
    columns = None if column is None else pickle.loads(blocks[1][column])
    return tuple(solve_tile(pickle.loads(blocks[0][row]), columns, Options(**options)))
