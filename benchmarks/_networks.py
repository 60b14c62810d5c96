"""The real networks and assignment problems, with their known answers."""

import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks._measure import DATA
from gromov import Graph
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


class Case(NamedTuple):
    """Two networks in shuffled orders.

    Attributes:
        truth: The pairs that are scored. `known` are not among them.
    """

    g: Graph
    h: Graph
    truth: Ints
    known: Ints


def _case(edges: list[Ints], features: list[Any], pairs: Ints, known: Ints, seed: int) -> Case:
    """Where a network has no features, `features` has its size."""
    rng, graphs, places = np.random.default_rng([seed, 1]), [], []
    for ends, own in zip(edges, features, strict=True):
        size = own if isinstance(own, int) else len(own)
        places.append(rng.permutation(size))
        data = None if isinstance(own, int) else own[np.argsort(places[-1])]
        graphs.append(Graph.from_edges(places[-1][ends], size=size, features=data))
    scored = pairs[~np.isin(pairs[:, 0], known[:, 0])]
    truth, known = (np.c_[places[0][p[:, 0]], places[1][p[:, 1]]] for p in (scored, known))
    return Case(graphs[0], graphs[1], truth, known)


def attributed(name: str, seed: int, *, known: bool = False, swapped: float = 0) -> Case:
    """Douban or ACM-DBLP, where this share of the second's nodes get a random node's features."""
    with np.load(DATA / "networks" / f"{name}.npz") as file:
        data = {key: file[key].astype(np.int64) for key in file}
    rng, second = np.random.default_rng(seed), data["features2"]
    is_swapped = rng.random((len(second), 1)) < swapped
    second = np.where(is_swapped, rng.permutation(second), second)
    edges, features = [data["edges1"], data["edges2"]], [data["features1"], second]
    return _case(edges, features, data["pairs"], data["known"][: None if known else 0], seed)


def generated(
    size: int, seed: int, *, noise: float | None = None, known: float = 0, hubs: bool = False
) -> Case:
    """Two copies of a random network with five edges a node, each without a tenth of them.

    Args:
        noise: Each copy has the same eight standard normal features, plus this much of its own.
        hubs: Whether the degrees follow a power law with the exponent 2.7.
    """
    rng = np.random.default_rng(seed)
    edges = (size * rng.random((5 * size, 2)) ** (2.4 if hubs else 1)).astype(np.int64)
    edges = np.unique(np.sort(edges[edges[:, 0] != edges[:, 1]]), axis=0)
    copies = [edges[rng.random(len(edges)) >= 0.1] for _ in range(2)]
    shared = rng.normal(size=(size, 8))
    features = [size if noise is None else rng.normal(shared, noise) for _ in range(2)]
    pairs = np.repeat(np.arange(size), 2).reshape(-1, 2)
    return _case(copies, features, pairs, rng.permutation(pairs)[: int(known * size)], seed)
