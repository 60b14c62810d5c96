"""Sparse plans between the single cells of two assays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.spatial import KDTree

from gromov._align.cells_assay import Assay, rows_of
from gromov._align.cells_hints import Hints
from gromov._align.recipe import Job, main_partners
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph

_PARTNERS = 4
# A cell that keeps less than this share of its weight has no counterpart.
_LEAST_KEPT = 0.25
_BLOCK = 2048


def plan_between(
    job: Job, embeddings: Sequence[Sequence[FloatArray]], kept: Sequence[FloatArray], hints: Hints
) -> scipy.sparse.csr_array:
    """Joins cells to their nearest of the other assay in each embedding, within their own type
    where that is known. Each row that has partners gets the mass 1 / the number of rows."""
    rows, columns = map(len, kept)
    has_counterpart = [each >= min(_LEAST_KEPT, each.max()) for each in kept]
    if job.overlap is not None:
        has_counterpart[0] = np.zeros(rows, bool)
        has_counterpart[0][np.argsort(-kept[0])[: int(np.ceil(job.overlap * rows))]] = True
    types = hints.types or [np.full(rows, -1), np.full(columns, -1)]
    pinned = np.array(hints.landmarks, np.intp).reshape(-1, 2).T
    for own, cells in zip(has_counterpart, pinned, strict=True):
        own[cells] = False
    plan = scipy.sparse.csr_array((np.ones(pinned.shape[1]), tuple(pinned)), (rows, columns))
    for x, y in embeddings:
        plan += _joined(x, y, has_counterpart, types)
        plan += _joined(y, x, has_counterpart[::-1], types[::-1]).T
    plan = scipy.sparse.coo_array(plan)
    for _ in range(10):  # So that no cell of b is the partner of very many.
        plan.data *= np.sqrt(kept[1][plan.col] / np.bincount(plan.col, plan.data)[plan.col])
        plan.data /= rows * np.bincount(plan.row, plan.data)[plan.row]
    return plan.tocsr()


def _joined(
    x: FloatArray, y: FloatArray, free: Sequence[NDArray[np.bool_]], types: Sequence[NDArray[Any]]
) -> scipy.sparse.csr_array:
    plan = scipy.sparse.csr_array((len(x), len(y)))
    for own in np.unique(types[0][free[0]]):
        rows = np.flatnonzero(free[0] & (types[0] == own))
        columns = np.flatnonzero(free[1] & ((types[1] == own) | (types[1] < 0) | (own < 0)))
        if len(columns):
            gaps, near = _neighbours(x[rows], y[columns], min(_PARTNERS, len(columns) // 8 + 1))
            weights = np.exp(-((gaps / (gaps[:, -1:] + 1e-12)) ** 2))
            part = rows_of(weights, columns[near], len(y)).tocoo()
            plan += scipy.sparse.csr_array((part.data, (rows[part.row], part.col)), plan.shape)
    return plan


def _neighbours(
    queries: FloatArray, points: FloatArray, count: int
) -> tuple[FloatArray, NDArray[np.intp]]:
    """Nearly the nearest. It works in blocks, between which Ctrl-C is seen."""
    tree = KDTree(points)
    blocks = np.split(queries, range(_BLOCK, len(queries), _BLOCK))
    gaps, near = zip(*(tree.query(b, range(1, count + 1), eps=1) for b in blocks), strict=True)
    return np.vstack(gaps), np.vstack(near)


def copy_plan(job: Job, a: Assay, b: Assay) -> tuple[scipy.sparse.csr_array, FloatArray] | None:
    """Where b holds the cells of a but for a turn and slight noise, single cells can be told apart.
    Then this gives their plan, and as the confidence the share of neighbours that it keeps."""
    if a.rows.shape != b.rows.shape or len(a.rows) < 8:
        return None
    own, other = (np.linalg.svd(each.rows, compute_uv=False) for each in (a, b))
    if np.linalg.norm(own - other) > 0.02 * np.linalg.norm(own):
        return None
    g, h = Graph.from_points(a.rows), Graph.from_points(b.rows)
    plan = scipy.sparse.csr_array(job.solve(g, h, alpha=1).plan)
    partners = main_partners(plan)
    before = partners[_neighbours(a.rows[a.sample], a.rows, 6)[1]]
    after = _neighbours(b.rows[partners[a.sample]], b.rows, 8)[1]
    share = (before[:, :, None] == after[:, None, :]).any(axis=2).mean()
    return (plan, np.full(len(partners), share)) if share > 0.8 else None
