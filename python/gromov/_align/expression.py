"""From the genes of slices to a few joint components that vary smoothly across the tissue."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse

from gromov._align.genes import common_genes
from gromov._align.neighbours import nearest, thinned
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray
from gromov._base.measurements import Measurements
from gromov._graph.labels import label_codes

_MOST_GENES = 2000
_PRINCIPAL = 30
_SPATIAL = 12
_NEIGHBOURS = 8
_SAMPLED_CELLS = 8000  # Of all slices together.
_BLOCK_VALUES = 2**22
# With fewer genes, a cell's total says more about the cell than about how deeply it was read.
_LEAST_GENES_FOR_DEPTH = 10


def components(specimens: Sequence[Specimen], seed: int) -> list[FloatArray]:
    """For each slice a row per cell, with variance 1. The most coherent in space come first.

    Without genes, features or labels there are no columns.
    """
    tables = _tables(specimens)
    if not tables:
        return [np.empty((len(each), 0)) for each in specimens]
    share = max(_SAMPLED_CELLS // len(specimens), 500)
    rows = [thinned(np.asarray(each.points), share) for each in specimens]
    scores = _principal([*map(_Normalised, tables, rows)], seed)
    coherence = np.zeros((scores[0].shape[1],) * 2)
    for each, own, sampled in zip(specimens, scores, rows, strict=True):
        points, centred = np.asarray(each.points), own - own.mean(axis=0)
        near = nearest(points, points[sampled], _NEIGHBOURS + 1)[1][:, 1:]
        coherence += centred[sampled].T @ centred[near].mean(axis=1) / len(sampled)
    axes = np.linalg.eigh(coherence + coherence.T)[1][:, ::-1][:, :_SPATIAL]
    return [own @ axes for own in scores]


def _tables(specimens: Sequence[Specimen]) -> list[Any]:
    """Genes or features where all have some, or else labels as columns of 0 and 1."""
    tables = [_measured(each) for each in specimens]
    if all(tables):
        matrices = [table.matrix for table in common_genes([*filter(None, tables)])]
        for each, matrix in zip(specimens, matrices, strict=True):
            if matrix.shape[1] != matrices[0].shape[1]:
                raise ValueError(
                    f"{each.name} has {matrix.shape[1]} features and {specimens[0].name} "
                    f"{matrices[0].shape[1]}, and they have no names by which to pair them"
                )
            if not np.isfinite(_entries(matrix)).all():
                raise ValueError(f"the features of {each.name} hold NaN or infinite values")
        return matrices
    labels = [each.graph.labels for each in specimens if each.graph.labels is not None]
    if len(labels) < len(specimens):
        return []
    codes = np.vstack([label_codes(own) for own in labels])
    places = [np.unique(column, return_inverse=True)[1] for column in codes.T]
    ones = [scipy.sparse.identity(own.max() + 1, format="csr")[own] for own in places]
    table, ends = scipy.sparse.hstack(ones, format="csr") / 2, np.cumsum([0, *map(len, labels)])
    return [scipy.sparse.csr_array(table[a:b]) for a, b in pairwise(ends)]


def _measured(specimen: Specimen) -> Measurements | None:
    graph = specimen.graph
    if specimen.measurements is not None or graph.features is None:
        return specimen.measurements
    return Measurements(graph.features, graph._columns.get("features", ()))


def _entries(matrix: Any) -> Any:
    return matrix.data if scipy.sparse.issparse(matrix) else np.asarray(matrix)


class _Normalised:
    """A slice's values, a block at a time. Counts become logarithms at an equal depth."""

    def __init__(self, matrix: Any, rows: Any) -> None:
        self.matrix, self.rows = matrix, rows
        entries = _entries(matrix[rows])
        self.has_counts = entries.min(initial=0) >= 0 and not (entries % 1).any()
        self.has_depth = self.has_counts and matrix.shape[1] >= _LEAST_GENES_FOR_DEPTH
        self.totals = np.ravel(matrix.sum(axis=1, dtype=np.float64))

    def block(self, rows: Any, genes: Any, depth: float) -> Any:
        """Sparse if the matrix is."""
        values = self.matrix[rows]
        values = values[:, genes] if len(genes) < values.shape[1] else values
        values = values.astype(np.float32 if self.has_counts else np.float64)
        entries, factors = _entries(values), depth / np.maximum(self.totals[rows], 1)
        if self.has_depth:
            is_sparse = scipy.sparse.issparse(values)
            entries *= np.repeat(factors, np.diff(values.indptr)) if is_sparse else factors[:, None]
        if self.has_counts:
            np.log1p(entries, out=entries)
        return values

    def variances(self, depth: float) -> FloatArray:
        return Measurements(self.block(self.rows, range(self.matrix.shape[1]), depth)).variances()


def _principal(slices: Sequence[_Normalised], seed: int) -> list[FloatArray]:
    """The principal components of the variation within slices, each of variance 1."""
    depths = [np.median(each.totals) for each in slices if each.has_depth]
    depth, genes = max(min(depths, default=1), 1), np.arange(slices[0].matrix.shape[1])
    if len(genes) > _MOST_GENES:
        least = np.min([each.variances(depth) for each in slices], axis=0)
        genes = np.sort(np.argsort(-least, kind="stable")[:_MOST_GENES])
    samples = [np.asarray(Measurements(each.block(each.rows, genes, depth))) for each in slices]
    means = [own.mean(axis=0) for own in samples]
    spreads = [float((own - mean).std()) or 1 for own, mean in zip(samples, means, strict=True)]
    pooled = np.vstack([(s - m) / d for s, m, d in zip(samples, means, spreads, strict=True)])
    # Few columns may each have a unit of their own.
    units = pooled.std(axis=0) if len(genes) <= _PRINCIPAL else np.ones(len(genes), pooled.dtype)
    units[units == 0] = 1
    pooled /= units
    axes = np.random.default_rng(seed).normal(size=(len(genes), _PRINCIPAL + 10))
    for _ in range(3):
        axes = np.linalg.qr(pooled.T @ (pooled @ axes.astype(pooled.dtype)))[0]
    variances, turn = np.linalg.eigh(np.atleast_2d(np.cov(pooled @ axes, rowvar=False, bias=True)))
    kept = np.flatnonzero(variances > 1e-6 * variances[-1])[-_PRINCIPAL:]
    axes = axes @ turn[:, kept] / np.sqrt(variances[kept]) / units[:, None]
    scores = []
    for each, spread in zip(slices, spreads, strict=True):
        rows = np.arange(len(each.totals))
        parts = np.array_split(rows, len(rows) * len(genes) // _BLOCK_VALUES + 1)
        own = np.vstack([each.block(part, genes, depth) @ axes for part in parts])
        scores.append((own - np.mean(means, axis=0) @ axes) / spread)
    return scores
