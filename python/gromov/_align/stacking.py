"""Lays all slices on the last at once, so that the errors of neighbours do not add up."""

from collections.abc import Mapping, Sequence

import numpy as np

from gromov._align.fitting import bent, similarity, unfolded
from gromov._align.link import Link, near
from gromov._align.motion import Motion
from gromov._align.placement import Placing
from gromov._align.recipe import Job
from gromov._align.slices import Slice
from gromov._base.convert import FloatArray

_SWEEPS = 30
_STIFFNESS = 1e-4  # The targets are smooth already.


def jointly(
    job: Job, slices: Sequence[Slice], onward: Mapping[int, tuple[int, Link]], bends: bool
) -> list[Motion]:
    """Each slice's motion into the frame of the last.

    Each is also laid on those 2, 4, 8, ... further on, and the motions fit all those pairs at once.

    Args:
        onward: For each slice but the last, a later one and the link to it.
    """
    size, dimensions = len(slices), slices[0].points.shape[1]
    motions = [Motion(np.eye(dimensions), np.zeros(dimensions))] * size
    if size == 2:
        return [onward[0][1].overlay(bends).motion, motions[1]]
    links = {(k, later): link for k, (later, link) in onward.items()}
    is_scaled = job.motion != "rigid"

    def fitted(k: int, x: FloatArray, y: FloatArray, weights: FloatArray) -> Motion:
        if bends:
            return bent(x, y, weights, motions[k], slices[k].unbent, _STIFFNESS)
        scale = None if is_scaled else slices[k].unit / slices[-1].unit
        return similarity(x, y, weights, motions[k].is_mirrored, scale)

    for k in reversed(range(size - 1)):
        later, link = onward[k]
        own, second = link.overlay(bends), motions[later]
        motions[k] = Motion(second.matrix @ own.motion.matrix, motions[k].translation)
        motions[k] = fitted(k, own.a.centres, second(own.moved), own.a.weights)
    skips = [(k, k + 2**e) for e in range(1, size.bit_length()) for k in range(size - 2**e)]
    for k, later in [pair for pair in skips if pair not in links]:
        job.report(size, 2 * size)
        start = _between(slices[k], motions[k], slices[later], motions[later])
        link = near(
            Placing(slices[k], slices[later], scale=None if is_scaled else start.scale), start
        )
        if link.is_related:
            links[k, later] = link
    ties: list[list[tuple[FloatArray, int, FloatArray, FloatArray]]] = [[] for _ in slices]
    for (k, later), link in links.items():
        own = link.overlay(bends)
        # What a link is worth falls quickly as the slices grow unlike.
        weights = own.a.weights * (own.covered[0] + 1e-3) * own.score**2
        ties[k].append((own.a.centres, later, own.moved, weights))
        ties[later].append((own.moved, k, own.a.centres, weights))
    for _ in range(_SWEEPS):
        for k in reversed(range(size - 1)):
            parts = [(x, motions[other](y), weights) for x, other, y, weights in ties[k]]
            motions[k] = fitted(k, *map(np.concatenate, zip(*parts, strict=True)))
    return [*map(unfolded, motions)]


def _between(a: Slice, of_a: Motion, b: Slice, of_b: Motion) -> Motion:
    """The similarity from a to b that their motions into a third frame imply."""
    first, second = (
        similarity(x, motion(x), np.ones(len(x)), motion.is_mirrored)
        for x, motion in ((a.unbent.centres, of_a), (b.unbent.centres, of_b))
    )
    return first.then(second.inverse())
