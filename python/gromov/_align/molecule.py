"""The recipe for molecules: the atoms of their common part are partners, and no others."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

from gromov import _core
from gromov._align import general, molecule_outputs
from gromov._align.motion import Motion
from gromov._align.recipe import Job, Outcome, Pair, Step, chained, note, plan_of
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov._solve.match import match
from gromov._solve.plan_uses import superpose

Integers = NDArray[np.int64]

_MOST_ATOMS = 1000
# A further piece needs this many bonds, and its paths to the part may differ by the second number.
_FEWEST_BONDS, _LEEWAY = 2, 2


def by_common_parts(job: Job) -> Outcome:
    if job.motion in ("similarity", "smooth"):
        raise ValueError(f"molecules move rigidly, so motion cannot be {job.motion!r}")
    graphs = [each.graph for each in job.specimens]
    if job.problem or job.overlap is not None or not all(map(_is_plain_molecule, graphs)):
        return general.by_matching(job)
    outcome = chained(job, _mapped)
    job.report(1, 1)
    return replace(outcome, files_of=molecule_outputs.files, draw=molecule_outputs.draw)


def _is_plain_molecule(graph: Graph) -> bool:
    """Whether it is described by its bonds and labels alone."""
    edges = graph._edges
    return (
        edges is not None
        and not edges.directed
        and len(graph) <= _MOST_ATOMS
        and graph.labels is not None
        and graph.features is None
        and graph.edge_features is None
    )


def _mapped(job: Job, a: Specimen, b: Specimen) -> Step:
    g, h = (each.graph._replace(node_names=None) for each in (a, b))
    g._recipe, h._recipe = a.graph._recipe, b.graph._recipe
    start = np.full(len(g), -1)
    found = match(g, h, **job.search, landmarks=job.landmarks_of(g, h), n_jobs=job.n_jobs)
    rows, columns = np.array(found.pairs).T
    start[rows] = columns
    x, y = _codes([g.labels, h.labels], [len(g), len(h)])
    for k, (row, column) in enumerate(job.landmarks):
        x[row, 0] = y[column, 0] = -1 - k  # Whatever their elements are.
    agreement = sum(np.equal.outer(own, other) * 1 for own, other in zip(x.T, y.T, strict=True))
    agreement = np.where(np.equal.outer(x[:, 0], y[:, 0]), agreement, -1)
    bonds, paths = _bonds([g, h], [x[:, 0], y[:, 0]]), [_paths(g), _paths(h)]
    partners, shares, is_proven = _pieces(job, bonds, paths, agreement, start)
    rows = np.flatnonzero(partners >= 0)
    own = {(*sorted(partners[[u, v]]), kind) for u, v, kind in bonds[0].tolist()}
    common = len(own & {(*sorted([u, v]), kind) for u, v, kind in bonds[1].tolist()})
    shared, sizes = len(rows) + common, [len(g) + len(bonds[0]), len(h) + len(bonds[1])]
    similarity = shared / (sum(sizes) - shared)
    is_related = 3 * similarity >= 1 or (common >= 5 and shared >= 0.8 * min(sizes))
    # The search may end before it has counted all ties, of which symmetry makes very many.
    alike = np.maximum(_lookalikes(x, paths[0]), _lookalikes(y, paths[1])[partners])
    confidence = np.minimum(shares, 1 / alike) * is_related
    confidence[[row for row, _ in job.landmarks]] = 1
    scores: dict[str, Any] = {
        "overlap": len(rows) / len(g),
        "related": is_related,
        "atoms": len(rows),
        "bonds": common,
        "similarity": similarity,
        "optimal": is_proven,
    }
    if not is_proven:
        note(f"{a.name} and {b.name} may have a larger part in common than the one that was found")
    pair = Pair(plan=plan_of(partners, len(h)), confidence=confidence, scores=scores)
    motion = None
    places = [a.points, b.points]
    if job.motion != "none" and len(rows) and places[0] is not None and places[1] is not None:
        fit = superpose(pair.plan, places[0], places[1], reflection=bool(job.reflection))
        motion, scores["rmsd"] = Motion(fit.rotation, fit.translation), fit.rmsd
    return pair, motion, {}


def _codes(labels: Sequence[Any], sizes: Sequence[int]) -> list[Integers]:
    """The labels of two graphs as numbers, with a row for each node or edge."""
    if any(each is None for each in labels):
        return [np.zeros((size, 1), np.int64) for size in sizes]
    numbers: dict[Any, int] = {}
    tables = [np.column_stack([each]) for each in labels]
    return [
        np.array(
            [numbers.setdefault(v, len(numbers)) for v in table.ravel().tolist()], np.int64
        ).reshape(table.shape)
        for table in tables
    ]


def _bonds(graphs: Sequence[Graph], elements: Sequence[Integers]) -> list[Integers]:
    """Rows of two atoms and a kind, which stands for the bond's labels and its two elements."""
    ends = [np.sort(np.asarray(graph.edges)).astype(np.int64).reshape(-1, 2) for graph in graphs]
    labels = _codes([graph.edge_labels for graph in graphs], [*map(len, ends)])
    kinds: dict[tuple[int, ...], int] = {}
    tables = []
    for own, types, atoms in zip(ends, labels, elements, strict=True):
        keys = np.hstack([np.sort(atoms[own]), types]).tolist()
        rows = np.c_[own, [kinds.setdefault(tuple(key), len(kinds)) for key in keys]]
        tables.append(np.unique(rows[own[:, 0] < own[:, 1]], axis=0).astype(np.int64))
    return tables


def _paths(graph: Graph) -> FloatArray:
    steps = shortest_path(graph.adjacency, directed=False, unweighted=True)
    return np.asarray(np.minimum(steps, _MOST_ATOMS))


def _pieces(
    job: Job,
    bonds: Sequence[Integers],
    paths: Sequence[FloatArray],
    agreement: Integers,
    start: Integers,
) -> tuple[Integers, FloatArray, bool]:
    """The largest common part, or that around each landmark. Then those beyond a changed linker.

    With the partners come their shares among equally good parts, and whether all are proven.
    """
    partners, shares, is_proven = np.full(len(start), -1), np.zeros(len(start)), True
    roots = [row for row, _ in job.landmarks]
    search = partial(_core.common_part, bonds[0].tolist(), bonds[1].tolist(), start=start.tolist())
    while True:
        rows = np.flatnonzero(partners >= 0)
        root = next((row for row in roots if partners[row] < 0), -1)
        agreement[rows] = agreement[:, partners[rows]] = -1
        is_further = root < 0 and len(rows) > 0
        allowed = agreement.copy()
        if is_further:
            nearest = rows[paths[0][:, rows].argmin(axis=1)]
            own = paths[0][np.arange(len(start)), nearest, None]
            gaps = abs(own - paths[1][partners[nearest]]).astype(np.int64)
            allowed = np.where((allowed < 0) | (gaps > _LEEWAY), -1, allowed + _LEEWAY - gaps)
        piece, own_shares, size, is_optimal = search(allowed, root=root)
        if max(piece) < 0 or (is_further and size < _FEWEST_BONDS):
            return partners, shares, is_proven
        partners, shares = np.maximum(partners, piece), shares + own_shares
        is_proven &= is_optimal


def _lookalikes(labels: Integers, paths: FloatArray) -> Integers:
    """For each atom, how many see the same labels at the same distances."""
    kinds = np.unique(labels, axis=0, return_inverse=True)[1].ravel()
    views = np.sort(paths * len(kinds) + kinds, axis=1)
    _, classes, sizes = np.unique(views, axis=0, return_inverse=True, return_counts=True)
    return sizes[classes.ravel()]
