"""Positions in the plane."""

import numpy as np
import scipy  # Its sub-packages load on first use.
from numpy.typing import NDArray

from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph

MAX_NODES = 5000
_RELAXATION_WORK = 3e7
_MOST_RELAXATION_STEPS = 300


def classical_scaling(distances: FloatArray) -> FloatArray:
    """The two leading axes of classical multidimensional scaling."""
    size = len(distances)
    squares = ((distances + distances.T) / 2) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = scipy.linalg.eigh(-centred / 2, subset_by_index=[max(size - 2, 0), size - 1])
    if len(values) < min(size, 2):  # LAPACK's selective solver can fail on equal eigenvalues.
        values, vectors = (part[..., -2:] for part in scipy.linalg.eigh(-centred / 2))
    positions = np.zeros((size, 2))
    positions[:, : len(values)] = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    return positions


def has_own_plane(graph: Graph) -> bool:
    return graph.points is not None and graph.points.shape[1] == 2


def layout(graph: Graph) -> FloatArray:
    """The nodes within the unit disc: their own points, or a drawing that follows the structure."""
    if graph.points is None:
        distances = _distances(graph)
        positions = _relaxed(classical_scaling(distances), distances)
    elif has_own_plane(graph):
        positions = graph.points
    else:
        centred = graph.points - graph.points.mean(axis=0)
        axes = np.linalg.svd(centred, full_matrices=False)[2][:2]
        positions = np.pad(centred @ axes.T, [(0, 0), (0, 2 - len(axes))])
    positions = positions - (positions.min(axis=0) + positions.max(axis=0)) / 2
    return positions / (np.linalg.norm(positions, axis=1).max() or 1)


def turned_towards(
    moving: FloatArray, fixed: FloatArray, plan: scipy.sparse.coo_array
) -> FloatArray:
    """`moving`, rotated or mirrored so that the nodes that the plan joins lie alike."""
    sources, targets = fixed[plan.row], moving[plan.col]
    sources = (sources - sources.mean(axis=0)) * plan.data[:, None]
    left, _, right = np.linalg.svd((targets - targets.mean(axis=0)).T @ sources)
    return moving @ left @ right


def lines_of(graph: Graph) -> NDArray[np.integer]:
    """The edges. For a bare structure matrix, the tree of its least values hints at them."""
    if graph._edges is not None:
        return graph._edges.distinct().ends
    if graph.points is not None:
        return np.empty((0, 2), dtype=int)
    return np.transpose(scipy.sparse.csgraph.minimum_spanning_tree(_distances(graph)).nonzero())


def _distances(graph: Graph) -> FloatArray:
    if len(graph) > MAX_NODES:
        raise ValueError(
            f"a graph of {len(graph)} nodes is too large to draw; sample it to at most {MAX_NODES}"
        )
    if graph._edges is not None and graph._source.structure == "adjacency":
        graph = Graph.from_edges(graph._edges.ends, size=len(graph))
    structure = np.abs(graph.structure)
    structure = np.minimum(structure, structure.T)
    np.fill_diagonal(structure, 0)
    return structure / (structure.max() or 1)


def _relaxed(positions: FloatArray, distances: FloatArray) -> FloatArray:
    """Lowers the stress weighted by 1/d², which parts the nodes that scaling puts on one spot."""
    weights = np.maximum(distances, 1e-3) ** -2
    np.fill_diagonal(weights, 0)
    totals = weights.sum(axis=1).clip(1)
    points = (positions + np.random.default_rng(0).normal(0, 1e-2, positions.shape)) @ [1, 1j]
    for _ in range(min(_MOST_RELAXATION_STEPS, int(_RELAXATION_WORK / distances.size))):
        offsets = points[:, None] - points
        wanted = points + distances * offsets / np.abs(offsets).clip(1e-12)
        points = 0.2 * points + 0.8 * (weights * wanted).sum(axis=1) / totals
    return np.column_stack([points.real, points.imag])
