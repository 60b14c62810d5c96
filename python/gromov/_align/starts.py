"""Rough placements of one slice on another, from which to refine. Slices are centred on 0."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter

from gromov._align.fitting import similarity
from gromov._align.motion import Motion
from gromov._align.overlay import Overlay
from gromov._align.patches import Patches, gaussian
from gromov._align.recipe import Job
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph

_MASSES = (1, 0.6)
_ANGLES = 30
_SCALE_STEP = 1.25
_MOST_SCALES = 10
_BEST_PER_SCAN = 10
_DISTINCT = 0.35  # Of the radius of a slice.
_MOST_SHIFTS = 150  # To each side, along each axis.


def solved(job: Job, a: Patches, b: Patches, scale: float) -> Iterator[Motion]:
    """From FGW plans, whole and partial. Distances leave the side open, so each gives both."""
    g, h = (
        Graph.from_points(
            factor * own.centres,
            features=_plain(own) - own.weights @ _plain(own) if own.field.size else None,
            weights=own.weights,
        )
        for own, factor in ((a, scale), (b, 1))
    )
    for mass in _MASSES:
        plan = job.solve(g, h, alpha="auto", mass=mass).plan.tocoo()
        for mirrored in (False, True):
            yield similarity(a.centres[plan.row], b.centres[plan.col], plan.data, mirrored)


def along_axes(a: Patches, b: Patches, scale: float) -> Iterator[Motion]:
    """Lays the principal axes on each other, in each order and direction."""
    of_a, of_b = (np.linalg.eigh((p.centres.T * p.weights) @ p.centres)[1] for p in (a, b))
    for signs in itertools.product((1, -1), repeat=len(of_a)):
        for axes in itertools.permutations(of_a.T):
            yield Motion(scale * (of_b * signs) @ np.array(axes), np.zeros(len(of_a)))


def scanned(a: Patches, b: Patches, scales: Sequence[float], may_scale: bool) -> Iterator[Motion]:
    """In the plane: the best of all turns, sides and shifts, at scales around those given.

    Of slices that overlap in part, the means differ. With a batch effect they differ too, so the
    scan runs with the values as they are, and again with each slice's mean taken out.
    """
    if may_scale:
        low, high = min(scales) / _SCALE_STEP, max(scales) * _SCALE_STEP
        count = np.ceil(np.log(high / low) / np.log(_SCALE_STEP) - 1e-6) + 1
        scales = np.geomspace(low, high, int(min(count, _MOST_SCALES))).tolist()
    angles = np.arange(_ANGLES) * 2 * np.pi / _ANGLES
    axes = [np.linalg.eigh((p.centres.T * p.weights) @ p.centres)[1] for p in (a, b)]
    # Along axes whose directions follow from the skew, so that the pose changes nothing.
    of_a, of_b = (
        v * np.copysign(1, p.weights @ (p.centres @ v) ** 3)
        for v, p in zip(axes, (a, b), strict=True)
    )
    turns = [of_b @ (_turn(angle) * [1, side]) @ of_a.T for side in (1, -1) for angle in angles]
    x, y = _plain(a), _plain(b)
    unit = np.sqrt(0.15 * (x.var(axis=0) + y.var(axis=0)).sum()) + 1e-30
    for offset in (0, b.weights @ y - a.weights @ x):
        alike = gaussian((x + offset) / unit, y / unit).astype(np.float64)
        by_chance = np.sqrt(np.outer(alike @ b.weights, a.weights @ alike) + 1e-4)
        votes = np.log(0.2 + 0.8 * alike / by_chance)
        found = [each for s in scales for each in _voted(a, b, votes, s * np.array(turns), of_b)]
        kept: list[FloatArray] = []
        for _, motion in sorted(found, key=lambda each: -each[0]):
            moved = motion(a.centres)
            apart = (np.linalg.norm(moved - other, axis=1).mean() for other in kept)
            if all(each > _DISTINCT * min(motion.scale, 1) for each in apart):
                kept.append(moved)
                yield motion
            if len(kept) == _BEST_PER_SCAN:
                break


def by_detail(overlay: Overlay, may_scale: bool) -> Motion:
    """In the plane: the shift at which the detail agrees best, with nearly that turn and scale.

    Along layers or other long structures only the detail tells the place, and only from close by.
    """
    a, b, matrix = overlay.a, overlay.b, overlay.motion.matrix
    x, y = (np.split(own.field, 2, axis=1)[1] for own in (a, b))
    votes = x / (x.var(axis=0) + y.var(axis=0) + 1e-12) @ y.T
    frame = np.linalg.eigh((b.centres.T * b.weights) @ b.centres)[1]
    turns = np.array([_turn(angle) @ matrix for angle in np.radians([-10, -5, 0, 5, 10])])
    scales = 1.08 ** np.arange(-2, 3) if may_scale else [1]
    found = [each for scale in scales for each in _voted(a, b, votes, scale * turns, frame)]
    return max(found, key=lambda each: each[0])[1]


def _voted(
    a: Patches, b: Patches, votes: FloatArray, matrices: FloatArray, frame: FloatArray
) -> Iterator[tuple[float, Motion]]:
    """Each pair of patches votes for the shift that joins them. For each of the matrices, which
    have one scale: the most votes and their motion. The ballot is a grid along `frame`."""
    scale = float(np.linalg.norm(matrices[0]) / np.sqrt(2))
    reach = sum(np.linalg.norm(p.centres, axis=1).max() * s for p, s in ((a, scale), (b, 1)))
    cell = max(0.8 * max(b.spacing, a.spacing * scale), reach / _MOST_SHIFTS)
    shares = np.outer(a.weights, b.areas) * b.width**2
    shares += np.outer(a.areas, b.weights) * (a.width * scale) ** 2
    ballots, middle = (votes * shares).ravel() / cell**2, int(reach / cell) + 2
    size = 2 * middle + 1
    of_b = (np.rint(b.centres @ frame / cell).astype(int) + middle) @ [size, 1]
    counts = np.empty((len(matrices), size, size))
    for own, matrix in zip(counts, matrices, strict=True):
        of_a = np.rint(a.centres @ matrix.T @ frame / cell).astype(int) @ [size, 1]
        own[:] = np.bincount((of_b - of_a[:, None]).ravel(), ballots, size**2).reshape(size, size)
    counts = gaussian_filter(counts, (0, 0.7, 0.7), truncate=2, mode="constant")
    for own, matrix in zip(counts, matrices, strict=True):
        place = np.unravel_index(own.argmax(), own.shape)
        yield own[place], Motion(matrix, frame @ (np.array(place) - middle) * cell)


def _plain(patches: Patches) -> FloatArray:
    return np.split(patches.field, 2, axis=1)[0]


def _turn(angle: float) -> FloatArray:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
