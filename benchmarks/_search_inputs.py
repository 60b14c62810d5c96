"""Small samples of every kind of problem. Each is a function of a random generator."""

import shutil
import tempfile
import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse.csgraph import shortest_path

import gromov
from benchmarks import _networks
from benchmarks._cells import snare_seq
from benchmarks._measure import DATA, FORMULA, gaussian_pair, tu_graphs
from benchmarks.defaults import connectome
from gromov import Graph
from gromov._base.convert import FloatArray

Pair = Sequence[Graph]
Draw = Callable[[Generator], Pair]


class Input(NamedTuple):
    pairs: int
    draw: Draw
    options: dict[str, Any] = {}  # noqa: RUF012
    solve: Callable[..., Any] = gromov.fused_gromov_wasserstein


_tu = cache(tu_graphs)
_snare_seq = cache(snare_seq)
_email = cache(_networks.email_eu_core)
_qaplib = cache(_networks.qaplib)


@cache
def _read(name: str, sample: int | None = None) -> Sequence[Graph]:
    with warnings.catch_warnings(action="ignore"):  # One protein has an incomplete residue.
        return list(gromov.read(DATA / name, sample=sample))


@cache
def _meshes() -> Sequence[Graph]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(DATA / "tosca.zip", folder)
        return list(gromov.read(sorted(Path(folder).glob("*.off")), sample=700))


@cache
def _arrays(name: str) -> dict[str, Any]:
    return dict(np.load(DATA / name))


def two_of(graphs: Callable[[], Sequence[Graph]]) -> Draw:
    return lambda rng: [graphs()[k] for k in rng.choice(len(graphs()), 2, replace=False)]


def tu(name: str) -> Draw:
    return two_of(partial(_tu, name))


def files(name: str, sample: int | None = None) -> Draw:
    return two_of(partial(_read, name, sample))


def adjacency(draw: Draw) -> Draw:
    return lambda rng: [Graph(1.0 * (g.structure == 1), labels=g.labels) for g in draw(rng)]


def points(size: int, dimension: int = 3) -> Draw:
    return lambda rng: gaussian_pair(size, int(rng.integers(10**6, 10**9)), dimension=dimension)


def poses(size: int) -> Draw:
    """Two of the three poses of one animal."""

    def draw(rng: Generator) -> Pair:
        meshes = [_meshes()[k] for k in 3 * rng.integers(4) + rng.permutation(3)[:2]]
        return [gromov.sample(g, size, keep=[g.node_names[rng.integers(len(g))]]) for g in meshes]

    return draw


def cells(size: int) -> Draw:
    return lambda rng: [
        side.only(rng.permutation(len(side.points))[:size]).graph(size // 10)
        for side in _snare_seq()
    ]


def assays(name: str, size: int) -> Draw:
    sides = f"{name}_x", f"{name}_y"
    return lambda rng: [
        Graph.from_points(x / x.std())
        for x in (rng.permutation(_arrays("cells/two_assays.npz")[side])[:size] for side in sides)
    ]


def tissue(size: int) -> Draw:
    """Two sections, in units in which the genes and the distances both count."""

    def section(k: int, rng: Generator) -> Graph:
        arrays = _arrays("cells/starmap_mpfc.npz")
        places, genes = arrays[f"xy{k}"], np.log1p(arrays[f"counts{k}"].astype(float))
        kept = rng.permutation(len(places))[:size]
        return Graph.from_points(10 * places[kept] / places.std(), features=genes[kept])

    return lambda rng: [section(k, rng) for k in rng.permutation(3)[:2]]


def _part(matrix: FloatArray, size: int, rng: Generator) -> FloatArray:
    """The network among the nodes that are nearest to a random one with several links."""
    center = rng.choice(np.flatnonzero(matrix.sum(axis=1) > 5))
    kept = np.argsort(shortest_path(matrix, unweighted=True, indices=center), kind="stable")[:size]
    return matrix[np.ix_(kept, kept)]


def _network(matrix: FloatArray, structure: str) -> Graph:
    return Graph.from_adjacency(matrix, structure=structure)


def damaged(size: int, structure: str = "adjacency") -> Draw:
    """A part of the yeast network, and a copy without a fifth of its edges."""

    def draw(rng: Generator) -> Pair:
        whole = _part(_networks.yeast(5, 0)[0], size, rng)
        rest = np.triu(whole * (rng.random(whole.shape) > 0.2), 1)
        return [_network(x, structure) for x in (whole, rest + rest.T)]

    return draw


def unrelated(size: int, structure: str = "adjacency") -> Draw:
    """Parts of the yeast network and of Arenas."""
    wholes = _networks.yeast, _networks.arenas
    return lambda rng: [_network(_part(make(5, 0)[0], size, rng), structure) for make in wholes]


def synapses(rng: Generator) -> Pair:
    """The two sides of a worm, each without a tenth of its edges."""
    sides = ([edge[:2] for edge in side if rng.random() > 0.1] for side in connectome())
    return [Graph.from_edges(side, directed=True, structure="adjacency") for side in sides]


def departments(rng: Generator) -> Pair:
    return [Graph(_part(_email()[0], 300, rng)), Graph(np.eye(int(rng.integers(4, 30))))]


def onto_few(rng: Generator) -> Pair:
    return [points(size)(rng)[0] for size in (100, 10)]


def assignment(rng: Generator) -> Pair:
    a, b, _ = list(_qaplib().values())[rng.integers(len(_qaplib()))]
    return [Graph(a), Graph(b.max() - b)]


_MATCH = partial(gromov.match, structure=None, **FORMULA)
_NEURONS = "medulla_neurons_swc.zip"

# Other draws of these chose the schedule.
TUNED = {
    "MUTAG": Input(200, tu("MUTAG")),
    "NCI1": Input(200, tu("NCI1")),
    "BZR": Input(100, tu("BZR")),
    "ENZYMES": Input(100, tu("ENZYMES")),
    "PROTEINS": Input(100, tu("PROTEINS")),
    "IMDB-BINARY": Input(200, tu("IMDB-BINARY")),
    "NCI1 by adjacency": Input(60, adjacency(tu("NCI1"))),
    "ESOL with bonds, β = 100": Input(100, files("molecules/esol.csv"), {"beta": 100}),
    "neurons, 100 points": Input(40, files(_NEURONS, 100)),
    "KRAS chains": Input(15, files("kras_pdb.zip")),
    "poses, 300 vertices": Input(16, poses(300)),
    "poses, 700 vertices": Input(8, poses(700)),
    "SNARE-seq, 300 cells": Input(8, cells(300)),
    "CITE-seq, 150 cells": Input(12, assays("cite", 150)),
    "STARmap, 250 cells": Input(10, tissue(250)),
    "30 points in 2-D": Input(100, points(30, 2)),
    "100 points in 3-D": Input(40, points(100)),
    "300 points in 3-D": Input(10, points(300)),
    "100 points in 20-D": Input(20, points(100, 20)),
    "damaged networks, 150 nodes": Input(10, damaged(150)),
    "damaged networks by hops, 300 nodes": Input(5, damaged(300, "shortest_path")),
    "unrelated networks, 100 nodes": Input(10, unrelated(100)),
    "unrelated networks, 300 nodes": Input(4, unrelated(300)),
    "QAPLIB": Input(20, assignment),
    "QAPLIB by `match`": Input(20, assignment, solve=_MATCH),
    "MUTAG by `match`": Input(60, tu("MUTAG"), solve=_MATCH),
    "MUTAG, q = 1": Input(100, tu("MUTAG"), {"q": 1}),
    "MUTAG, partial": Input(100, tu("MUTAG"), {"mass": 0.8}),
    "MUTAG, semi-relaxed": Input(100, tu("MUTAG"), {"semirelaxed": True}),
    "MUTAG, KL": Input(100, tu("MUTAG"), {"loss": "kl"}),
    "MUTAG, entropic": Input(40, tu("MUTAG"), {"regularization": 0.1}),
    "150 points, partial": Input(10, points(150), {"mass": 0.8}),
    "150 points, semi-relaxed": Input(10, points(150), {"semirelaxed": True}),
    "150 points, KL": Input(10, points(150), {"loss": "kl"}),
    "100 points onto 10, semi-relaxed": Input(10, onto_few, {"semirelaxed": True}),
    "e-mails, semi-relaxed": Input(6, departments, {"semirelaxed": True}),
}

# These were first run once it was chosen.
HELD_OUT = {
    "PTC_MR": Input(200, tu("PTC_MR")),
    "COX2": Input(100, tu("COX2")),
    "Cuneiform": Input(100, tu("Cuneiform")),
    "IMDB-MULTI": Input(200, tu("IMDB-MULTI")),
    "SYNTHETIC": Input(20, tu("SYNTHETIC")),
    "BACE with bonds": Input(100, files("molecules/bace.csv")),
    "protein domains": Input(20, files("circular_permutations.zip")),
    "neurons, 300 points": Input(10, files(_NEURONS, 300)),
    "kidney, 250 cells": Input(6, assays("kidney", 250)),
    "connectome": Input(8, synapses),
    "neurons, partial": Input(12, files(_NEURONS, 100), {"mass": 0.7}),
    "PTC_MR, semi-relaxed": Input(100, tu("PTC_MR"), {"semirelaxed": True}),
    "SNARE-seq, unbalanced": Input(
        4, cells(200), {"marginal_penalty": 0.01, "regularization": 5e-3}
    ),
}
