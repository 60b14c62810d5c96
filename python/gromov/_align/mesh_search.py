"""Rough maps between two surfaces, from the engine on samples of them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product

import numpy as np
from scipy.spatial.distance import cdist

from gromov._align.mesh_repair import Indices
from gromov._align.mesh_surface import Surface
from gromov._align.recipe import Job, main_partners
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov._solve.result import Result
from gromov._solve.transport import transport

_SAMPLES = 160
# Each limb or pair of limbs has about one axis, and may lie either way along it.
_AXES = 6
# In units of the mean distance: how far apart two plans may be and still count as one.
_SAME = 0.04
# The distance between two samples of one surface. Only a copy, sampled alike, has less.
_SPACING = 0.08
_TIP_WIDTH, _MOST_TIPS, _EXCHANGES = 0.35, 7, 24
_DEARER, _MOST_MAPS = 1.3, 16


class Outline:
    """A sample of a surface, with its distances in units of their mean."""

    def __init__(self, surface: Surface) -> None:
        sample = surface.sample(_SAMPLES)
        self.points, self.cells = sample.points, sample.cells
        self.weights = sample.areas / sample.areas.sum()
        rows = surface.distances(self.points)
        self.mean = float(self.weights @ rows[:, self.points] @ self.weights)
        self.rows = rows / self.mean
        self.distances = (self.rows[:, self.points] + self.rows[:, self.points].T) / 2

    def axes(self) -> FloatArray:
        """Coordinates that keep these distances best (classical scaling), evened out in size."""
        centring, roots = np.eye(len(self.points)) - self.weights, np.sqrt(self.weights)[:, None]
        products = -centring @ self.distances**2 @ centring.T / 2
        values, vectors = np.linalg.eigh(roots * products * roots.T)
        return np.asarray((vectors * abs(values) ** 0.25 / roots)[:, : -_AXES - 1 : -1])

    def tips(self) -> Indices:
        """The points that lie farther out than all around them, such as the ends of limbs."""
        remoteness = self.distances @ self.weights
        around = np.where(self.distances < _TIP_WIDTH, remoteness, 0).max(axis=1)
        order = np.argsort(-remoteness)
        return order[(remoteness >= around)[order]][:_MOST_TIPS]


def rough_maps(job: Job, a: Outline, b: Outline, cost: FloatArray | None) -> list[Result]:
    """The distinct plans that cost little, the cheapest first. Distances cannot choose among them.

    They come from the engine's own search, from a descent for each choice of the axes' signs, and
    from descents that exchange the limbs of the best plan.
    """
    # The engine would lay an exact copy, which a mirror image is to it, on itself from any start.
    g, h = Graph(a.distances, weights=a.weights), Graph(1.000001 * b.distances, weights=b.weights)
    keywords = {"alpha": 1} if cost is None else {"alpha": 0.5, "feature_cost": cost}
    job = replace(job, search={**job.search, "method": "dense"}, progress=None)
    results, x, y = [job.solve(g, h, **keywords)], a.axes(), b.axes()
    quick = replace(job, search={"tolerance": 1e-4, **job.search, "effort": "fast"}, n_jobs=1)

    def descent(gaps: FloatArray) -> Result:
        return quick.solve(g, h, **keywords, init=transport(gaps, a.weights, b.weights).plan)

    results += [descent(-(x * signs) @ y.T) for signs in product([1, -1], repeat=x.shape[1])]
    best = main_partners(min(results, key=lambda result: result.cost).plan)
    results += map(descent, _exchanges(a, b, best))
    results.sort(key=lambda result: result.cost)
    kept: list[tuple[Result, Indices]] = []
    for result in results:
        own = main_partners(result.plan)
        is_new = all(a.weights @ b.distances[own, other] > _SAME for _, other in kept)
        if is_new and result.distance <= _DEARER * max(results[0].distance, _SPACING) + _SAME:
            kept.append((result, own))
    return [result for result, _ in kept[:_MOST_MAPS]]


def _exchanges(a: Outline, b: Outline, partners: Indices) -> Iterator[FloatArray]:
    """Costs of pairs, for the ways to share out the tips' partners that distort the least."""
    tips = a.tips()
    ways = partners[tips][[*permutations(range(len(tips)))]]
    own, other = a.distances[np.ix_(tips, tips)], b.distances[ways[:, :, None], ways[:, None]]
    for way in ways[np.argsort(np.sum((own - other) ** 2, axis=(1, 2)))[:_EXCHANGES]]:
        x, y = a.distances[:, tips], b.distances[:, way]
        # Nearness too, since the distances from two neighbouring tips differ little elsewhere.
        yield cdist(np.c_[x, np.exp(-2 * x)], np.c_[y, np.exp(-2 * y)], "sqeuclidean")
