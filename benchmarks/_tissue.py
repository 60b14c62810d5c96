"""Pairs of slices, real and generated, whose true placement is known."""

from io import BytesIO
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
import pandas as pd

from benchmarks._measure import DATA
from gromov import Graph
from gromov._base.convert import FloatArray


class Slice(NamedTuple):
    points: FloatArray
    counts: Any
    layers: Any

    def only(self, kept: Any) -> "Slice":
        return Slice(self.points[kept], self.counts[kept], self.layers[kept])

    def graph(self) -> Graph:
        return Graph.from_points(self.points, features=self.counts)


class Trial(NamedTuple):
    """`home` is where a's cells belong in b, and `inside` says which lie in the overlap."""

    a: Slice
    b: Slice
    home: FloatArray
    inside: Any
    width: float

    def error(self, moved: FloatArray) -> float:
        return float(np.linalg.norm(moved - self.home, axis=1).mean() / self.width)


def starmap(k: int) -> Slice:
    with np.load(DATA / "cells" / "starmap_mpfc.npz") as data:
        return Slice(data[f"xy{k}"], data[f"counts{k}"], data[f"layer{k}"])


def breast() -> list[Slice]:
    """With the genes that all four have."""
    with ZipFile(DATA / "cells" / "breast_cancer_slices.zip") as archive:
        tables = [pd.read_csv(BytesIO(archive.read(f"slice{k}.csv")), index_col=0) for k in "1234"]
        places = [np.loadtxt(archive.open(f"slice{k}_coor.csv"), delimiter=",") for k in "1234"]
    genes = sorted(set.intersection(*({*table.columns} for table in tables)))
    return [
        Slice(points, table[genes].to_numpy(), np.zeros(len(points)))
        for points, table in zip(places, tables, strict=True)
    ]


def generated(size: int, seed: int, *, genes: int = 100, depth: int = 200) -> Slice:
    """An oval of 8 kinds of region in random blobs. The seed also draws each kind's genes."""
    rng = np.random.default_rng(seed)
    waves, phases = rng.normal(0, 4, (8, 2, 12)), rng.uniform(0, 7, (8, 1, 12))
    profiles = rng.lognormal(0, 1, genes) * rng.lognormal(0, 0.5, (8, genes))
    radii, angles = np.sqrt(rng.random(size)), rng.uniform(0, 2 * np.pi, size)
    points = np.column_stack([np.cos(angles), 0.8 * np.sin(angles)]) * radii[:, None]
    strengths = np.exp(np.cos(points @ waves + phases).sum(axis=2).T)
    rates = strengths @ profiles
    counts = rng.poisson(depth * rates / rates.sum(axis=1, keepdims=True))
    return Slice(points, counts.astype(np.float32), strengths.argmax(axis=1))


def halves(whole: Slice, rng: np.random.Generator) -> tuple[Slice, Slice]:
    first, second = np.array_split(rng.permutation(len(whole.points)), 2)
    return whole.only(first), whole.only(second)


def trial(
    a: Slice,
    b: Slice,
    rng: np.random.Generator,
    *,
    overlap: float = 1,
    cut: float | None = None,
    bend: float = 0,
) -> Trial:
    """The first slice is turned, mirrored half of the time, and rescaled by 1/100 to 100.

    Args:
        overlap: The share of each slice that is left in common, once opposite ends are cut off.
        cut: The angle of the direction along which they are cut. By default random.
        bend: The farthest that one wave along each axis moves a cell, as a share of the width.
    """
    width = float(np.ptp(b.points, axis=0).max())
    angle = rng.uniform(0, 2 * np.pi) if cut is None else cut
    direction, kept = np.array([np.cos(angle), np.sin(angle)]), 1 / (2 - overlap)
    a = a.only(a.points @ direction <= np.quantile(a.points @ direction, kept))
    start = np.quantile(b.points @ direction, 1 - kept)
    b = b.only(b.points @ direction >= start)
    waves = np.sin(2 * np.pi * (a.points[:, ::-1] / width + rng.random(2)))
    bent = a.points + waves * bend * width / np.linalg.norm(waves, axis=1).max()
    turn = np.linalg.qr(rng.normal(size=(2, 2)))[0] * [1, rng.choice([-1, 1])]
    moved = (bent @ turn + rng.normal(0, width, 2)) * 100 ** rng.uniform(-1, 1)
    inside = (a.points @ direction >= start) | (overlap == 1)
    return Trial(a._replace(points=moved), b, a.points, inside, width)
