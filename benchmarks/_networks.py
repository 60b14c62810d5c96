"""The real networks and assignment problems, with their known answers."""

import zipfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks._measure import DATA
from gromov._base.convert import FloatArray

Ints = NDArray[np.int64]


def _numbers(archive: Path, name: str) -> Ints:
    with zipfile.ZipFile(archive) as files:
        member = next(path for path in files.namelist() if Path(path).name == name)
        return np.array(files.read(member).replace(b",", b" ").split(), dtype=np.int64)


def _adjacency(edges: Ints, size: int) -> FloatArray:
    """Undirected, and with its loops, as `Graph.from_edges` makes it."""
    matrix = np.zeros((size, size))
    matrix[edges[:, 0], edges[:, 1]] = matrix[edges[:, 1], edges[:, 0]] = 1
    return matrix


def _shuffled(a: FloatArray, b: FloatArray, seed: int) -> tuple[FloatArray, FloatArray, Ints]:
    order = np.random.default_rng(seed).permutation(len(b))
    return a, b[np.ix_(order, order)], np.argsort(order)


def yeast(noise: int, seed: int) -> tuple[FloatArray, FloatArray, Ints]:
    """Two adjacency matrices, the second with `noise` percent more edges, and the true partners."""
    archive = DATA / "networks" / "yeast.zip"
    clean, noisy = (_numbers(archive, f"yeast{k}.txt").reshape(-1, 2) for k in (0, noise))
    size = int(clean.max()) + 1
    return _shuffled(_adjacency(clean, size), _adjacency(noisy, size), seed)


def arenas(noise: int, seed: int) -> tuple[FloatArray, FloatArray, Ints]:
    """The same, where the second has lost `noise` percent of its edges at random."""
    edges = np.loadtxt(DATA / "networks" / "arenas.txt", dtype=np.int64)
    edges = np.unique(np.sort(edges), axis=0)
    size = int(edges.max()) + 1
    kept = np.random.default_rng(seed).permutation(edges)[len(edges) * noise // 100 :]
    return _shuffled(_adjacency(edges, size), _adjacency(kept, size), seed)


def email_eu_core() -> tuple[FloatArray, Ints]:
    """The undirected adjacency matrix, and each person's department."""
    archive = DATA / "networks" / "email_eu_core.zip"
    departments = _numbers(archive, "email-Eu-core-department-labels.txt")[1::2]
    edges = _numbers(archive, "email-Eu-core.txt").reshape(-1, 2)
    return _adjacency(edges, len(departments)), departments


def qaplib() -> dict[str, tuple[FloatArray, FloatArray, int]]:
    """By name: both matrices, and the best known objective."""
    archive = DATA / "qaplib.zip"
    with zipfile.ZipFile(archive) as files:
        names = sorted(Path(path).stem for path in files.namelist() if path.endswith(".dat"))
    problems = {}
    for name in names:
        size, *values = _numbers(archive, f"{name}.dat")
        a, b = np.array(values, dtype=float).reshape(2, size, size)
        problems[name] = a, b, int(_numbers(archive, f"{name}.sln")[1])
    return problems
