"""SNARE-seq by SCOT's protocol: cells whose chromatin and RNA were both measured."""

from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

from benchmarks._measure import DATA
from gromov import Graph
from gromov._base.convert import FloatArray


class Cells(NamedTuple):
    points: FloatArray
    types: FloatArray

    def only(self, kept: slice | np.ndarray) -> "Cells":
        return Cells(self.points[kept], self.types[kept])

    def graph(self, neighbors: int) -> Graph:
        """Hop counts in the neighbour graph, over the largest, which unconnected cells get too."""
        edges = kneighbors_graph(self.points, neighbors, metric="correlation", include_self=True)
        hops = shortest_path(edges, directed=False, unweighted=True)
        return Graph(np.minimum(hops / hops[np.isfinite(hops)].max(), 1))


def snare_seq(unit_rows: bool = True) -> list[Cells]:
    """Chromatin, then RNA. Row k is the same cell in both."""
    sides = []
    with ZipFile(DATA / "cells" / "snare.zip") as archive:
        for name in ("atac", "rna"):
            points = np.load(BytesIO(archive.read(f"SNAREseq_{name}_feat.npy")))
            types = np.loadtxt(BytesIO(archive.read(f"SNAREseq_{name}_types.txt")))
            lengths = np.linalg.norm(points, axis=1, keepdims=True) if unit_rows else 1
            sides.append(Cells(points / lengths, types))
    return sides


def foscttm(plan: FloatArray, partners: Cells) -> float:
    """The mean share of cells that lie closer than the true partner, once moved by the plan."""
    distances = cdist(plan @ partners.points / plan.sum(axis=1, keepdims=True), partners.points)
    true = distances.diagonal()
    closer = np.sum(distances < true[:, None]) + np.sum(distances < true)
    return float(closer / (2 * len(true) * (len(true) - 1)))
