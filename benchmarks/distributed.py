"""Tiles against local threads on NCI1, and their memory: `python -m benchmarks.distributed`."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client

import gromov
from benchmarks._measure import FORMULA, Rows, duration, peak_bytes, print_table, tu_graphs

ROUNDS = 5
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def two_workers(folder: Path) -> Iterator[Any]:
    """A client of a scheduler and two one-thread workers, each a process, with gromov imported."""
    with ExitStack() as stack:

        def start(*arguments: str) -> None:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)

        file = folder / "scheduler.json"
        start("scheduler", "--port", "0", "--scheduler-file", str(file))
        for _ in range(2):
            options = "--nthreads", "1", "--no-nanny", "--local-directory", str(folder)
            start("worker", "--scheduler-file", str(file), *options)
        with Client(scheduler_file=str(file)) as client:
            client.wait_for_workers(2, timeout=60)
            gromov.pairwise([gromov.Graph([[0]])], client=client)
            yield client


def speed(count: int, effort: str, folder: Path) -> Rows:
    """Medians of the rounds. The cluster runs only in its own turn, and its start is not timed."""
    graphs = tu_graphs("NCI1", count)
    times: dict[str, list[float]] = {}
    costs = {}

    def run(name: str, **place: Any) -> None:
        start = time.perf_counter()
        costs[name] = gromov.pairwise(graphs, **FORMULA, effort=effort, n_jobs=2, **place).cost
        times.setdefault(name, []).append(time.perf_counter() - start)

    for turn in range(ROUNDS):
        (own := folder / str(turn)).mkdir()
        run("two threads")
        with two_workers(own) as client:
            run("two one-thread workers", client=client)
        run("two threads, into a store", out=own / "run.zarr")
    for name, cost in costs.items():
        seconds, base = float(np.median(times[name])), np.median(times["two threads"])
        same = "yes" if np.array_equal(cost, costs["two threads"]) else "no"
        yield [name, duration(seconds), f"{seconds / base:.2f}", f"{cost.mean():.6f}", same]


def memory(folder: Path) -> Rows:
    """Graphs of one node, so that the matrix is all that counts."""
    for count in (2000, 4000):
        setup = f"import zarr; graphs = [gromov.Graph([[0]], features=[k]) for k in range({count})]"
        peaks = (
            peak_bytes(
                setup,
                f"gromov.pairwise(graphs, **{FORMULA!r}, effort='fast', n_jobs=2, out={out!r})",
            )
            for out in (None, str(folder / f"{count}.zarr"))
        )
        yield str(count), *(f"{peak / 2**20:.0f} MiB" for peak in peaks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=250, help="a seeded sample of the 4110")
    parser.add_argument("--effort", default="balanced")
    parser.add_argument("--only", choices=["speed", "memory"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.only != "memory":
            title = f"{given.graphs} graphs of NCI1, {given.effort}"
            rows = speed(given.graphs, given.effort, Path(folder))
            print_table([title, "time", "ratio", "mean cost", "same bits"], rows)
        if given.only != "speed":
            print_table(["graphs", "in memory", "into a store"], memory(Path(folder)))


if __name__ == "__main__":
    main()
