"""The mean of aligned specimens."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse

from gromov._align.genes import with_common_genes
from gromov._align.neighbours import nearest, spacings
from gromov._align.recipe import Pair
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray
from gromov._base.measurements import Measurements
from gromov._graph.graph import Graph
from gromov._solve.alignment import aligned
from gromov._solve.options import Options


def consensus(
    specimens: Sequence[Specimen],
    pairs: Sequence[Pair],
    moved: Sequence[FloatArray] | None,
    kind: str,
) -> Graph:
    if kind == "cells":
        raise ValueError("assays of cells share no features to average; see the embedding")
    graphs = aligned(
        Options(), [each.graph for each in with_common_genes(specimens)[::-1]], like_first=True
    )[::-1]
    if kind == "tissue" and moved is not None:
        shares = [_nearby(own, moved[-1]) for own in moved[:-1]]
    else:
        shares = []
        for pair in reversed(pairs):
            shares.insert(0, _of_rows_1(shares[0] @ pair.plan.T if shares else pair.plan.T))
    last, changes = graphs[-1], dict[str, Any]()
    if all(graph.features is not None for graph in graphs):
        mean = _mean(shares, _at_one_depth([np.asarray(graph.features) for graph in graphs]))
        changes["features"] = Measurements(mean, last._columns.get("features", ()))
    if moved is not None and kind != "tissue" and last._edges is None:
        changes["source"] = replace(last._source, points=_mean(shares, moved))
    return last._replace(name="consensus", **changes)


def _nearby(points: FloatArray, places: FloatArray) -> scipy.sparse.csr_array:
    """Each place takes the cells that are nearest to it, and the one that it is nearest to.
    Going by places, and not through the plans, keeps far slices from being blurred."""
    reach = 1.5 * max(np.median(spacings(own)) for own in (points, places))
    to_places, rows = nearest(places, points, 1)
    to_points, columns = nearest(points, places, 1)
    rows, columns = np.append(rows, range(len(places))), np.append(range(len(points)), columns)
    is_near = np.append(to_places, to_points) < reach
    shape = len(places), len(points)
    return _of_rows_1(scipy.sparse.csr_array((is_near.astype(float), (rows, columns)), shape))


def _of_rows_1(matrix: Any) -> scipy.sparse.csr_array:
    sums = np.ravel(matrix.sum(axis=1))
    return scipy.sparse.csr_array(matrix.multiply(1 / np.where(sums > 0, sums, 1)[:, None]))


def _mean(shares: Sequence[scipy.sparse.csr_array], values: Sequence[FloatArray]) -> FloatArray:
    """For each node of the last specimen, over the specimens that have a counterpart of it."""
    sums = sum((share @ own for share, own in zip(shares, values, strict=False)), values[-1])
    return sums / np.reshape(1 + sum(share.sum(axis=1) for share in shares), (-1, 1))


def _at_one_depth(tables: Sequence[FloatArray]) -> Sequence[FloatArray]:
    """Counts are scaled to the depth of the last slice, so that each slice has the same say."""
    if any((table < 0).any() or (table % 1).any() or not table.any() for table in tables):
        return tables
    return [table * (tables[-1].mean() / table.mean()) for table in tables]
