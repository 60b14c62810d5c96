"""`align` on large generated networks, on one thread. Arguments are other numbers of nodes."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from time import process_time
from typing import Any

import numpy as np

import gromov
from benchmarks._measure import duration, print_table
from benchmarks._networks import generated

GUIDES: dict[str, dict[str, Any]] = {"weak features": {"noise": 0.6}, "1% known": {"known": 0.01}}


def row_of(guide: str, size: int) -> list[str]:
    g, h, truth, known = generated(size, 0, **GUIDES[guide])
    start = process_time()
    found = gromov.align(g, h, landmarks=known, n_jobs=1)
    seconds = process_time() - start
    right = np.mean(found.partners[truth[:, 0]] == truth[:, 1])
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return [guide, f"{size:,}", f"{right:.2%}", duration(seconds), f"{memory:.2f} GiB"]


def main() -> None:
    sizes = [*map(int, sys.argv[1:])] or [100_000]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        rows = [fresh.submit(row_of, guide, size).result() for guide in GUIDES for size in sizes]
    print_table(["guided by", "nodes", "nodes right", "time", "peak memory"], rows)


if __name__ == "__main__":
    main()
