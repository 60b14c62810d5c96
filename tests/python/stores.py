"""What the tests of stores and of clusters share."""

import numpy as np
from reference import KINDS, random_graph, renumbered

import gromov._tiled.job


def mixed_graphs(count=10, seed=0, data="labels"):
    """Graphs of every kind, of which the last is a copy of the second."""
    rng = np.random.default_rng(seed)
    graphs = [
        random_graph(rng, rng.integers(1, 12), KINDS[k % 4], weighted=k % 3 == 0, data=data)
        for k in range(count - 1)
    ]
    return [*graphs, renumbered(graphs[1], rng)]


def use_tiles_of(monkeypatch, size):
    monkeypatch.setattr(gromov._tiled.job, "_tile_shape", lambda job: (size, size))


def assert_same_bits(result, expected):
    for field in ("cost", "distance", "converged"):
        found, wanted = getattr(result, field), getattr(expected, field)
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
        assert found.tobytes() == wanted.tobytes(), field


def contents(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def snapshot(folder):
    """Changes with any write below the folder."""
    return contents(folder), {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def stop_after(tiles):
    """A progress function that acts as Ctrl-C once that many tiles are stored."""
    calls = iter(range(tiles))

    def progress(done, total):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    return progress
