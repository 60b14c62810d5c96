"""Chooses among the rough maps between two surfaces, finishes the best, and says how sure it is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from gromov._align.mesh_refine import Level, Map, fit, handedness, refined
from gromov._align.mesh_repair import Indices
from gromov._align.mesh_search import Outline, rough_maps
from gromov._align.mesh_surface import Surface
from gromov._align.recipe import Job
from gromov._base.convert import FloatArray
from gromov._solve.result import Result

# The points on which candidates are judged, and those on which the best is refined.
_JUDGED, _REFINED = 700, 1200
# Of the eigenfunctions, the shares that the rounds use. A start with fewer can flip a limb.
_FIRST, _JUDGING, _REFINING = 0.2, (0.2, 0.25, 0.3, 0.35, 0.4, 0.5), np.linspace(0.5, 1, 11)
_MOST_LANDMARKS, _MOST_MIRRORED = 50, 3
# Distances are in units of the root of the area. Partners within this are in the same place.
_NEAR = 0.05
# Poses of one body fit by about 0.9. Forced to the wrong side, they fall below this.
_POOR_FIT = 0.82
# Two samplings of a sphere differ by up to this much.
_LEAST_MISFIT = 0.02


@dataclass(frozen=True, eq=False)
class _Candidate:
    rough: Result
    judged: Map
    fit: float
    side: int
    miss: float
    """How far it leaves the landmarks from their partners, on average."""

    @property
    def misfit(self) -> float:
        return max(1 - self.fit, 0.01) + self.miss


@dataclass(frozen=True, eq=False, kw_only=True)
class Correspondence:
    """
    Attributes:
        forth, back: A partner for each point of the one surface, and for each of the other.
        confidence: For each of `forth`.
        is_mirrored: None if the surfaces have no orientation to tell.
        mirror_fits_better: Although it was not taken.
    """

    forth: Indices
    back: Indices
    confidence: FloatArray
    rough: Result
    fit: float
    is_mirrored: bool | None
    mirror_fits_better: bool


def correspondence(
    job: Job, surfaces: Sequence[Surface], landmarks: Indices, advance: Callable[[], None]
) -> Correspondence:
    """`landmarks` has a row with a point of each surface. `advance` is called three times."""
    (a, b), outlines = surfaces, [*map(Outline, surfaces)]
    landmarks = landmarks[:: len(landmarks) // _MOST_LANDMARKS + 1]
    reaches = [each.distances(own) for each, own in zip(surfaces, landmarks.T, strict=True)]

    def levels(count: int, pull: float) -> tuple[Level, Level]:
        x, y = (pull * np.exp(-own.T / _NEAR) for own in reaches)
        return Level(a, count, x), Level(b, count, y)

    def counts(shares: Sequence[float] | FloatArray) -> list[int]:
        most = min(a.basis.shape[1], b.basis.shape[1])
        return [max(round(share * most), min(most, 10)) for share in shares]

    # Without the pull of the landmarks, so that a map which misses them shows it.
    coarse, [first] = levels(_JUDGED, 0), counts([_FIRST])
    is_oriented = a.skin.is_oriented and b.skin.is_oriented
    f, g = (each.basis[of.points, :first] for each, of in zip(surfaces, outlines, strict=True))

    def judged(cost: FloatArray | None) -> Iterator[_Candidate]:
        mirrored = 0
        for rough in rough_maps(job, outlines[0], outlines[1], cost):
            start, pulls = (f.T @ (rough.plan @ g)).astype(np.float32), [int(is_oriented)]
            has_room = is_oriented and mirrored < _MOST_MIRRORED
            if has_room and handedness(*coarse, refined(*coarse, start, [first], side=0)) < -0.3:
                pulls, mirrored = [1, -1], mirrored + 1
            for pull in pulls:
                own = refined(*coarse, start, counts(_JUDGING), side=pull, relief=pull > 0)
                # On a flat shape the pull is too weak to spoil a map of the other side.
                side = -pull if pull * handedness(*coarse, own) < 0 else pull
                hit = coarse[1].points[own.forth[coarse[0].cells[landmarks[:, 0]]]]
                misses = (reaches[1][np.arange(len(hit)), hit] - _NEAR).clip(0)
                miss = misses.sum() / max(len(hit), 1)
                yield _Candidate(rough, own, fit(*coarse, own.correlations), side, miss)

    candidates = [*judged(None)]
    unsteered = max(candidates, key=lambda each: (each.side >= 0, each.fit))
    advance()
    if unsteered.miss > _NEAR / 4:
        x, y = (own[:, of.points].T / of.mean for own, of in zip(reaches, outlines, strict=True))
        candidates += judged(cdist(x, y, "sqeuclidean") / len(landmarks))
    best, rivals, mirror_fits_better = _chosen(candidates, unsteered, job.reflection)
    advance()

    found, with_relief = best.judged, best.side > 0
    for count, shares, side in ((_REFINED, _REFINING, best.side), (len(a) + len(b), [1], 0)):
        fine = levels(count, 1)
        found = refined(*fine, found.correlations, counts(shares), side=side, relief=with_relief)
    advance()
    gaps = np.linalg.norm(a.skin.points[found.back[found.forth]] - a.skin.points, axis=1)
    spacing = min(len(a), len(b)) ** -0.5
    confidence = 1 / (1 + ((gaps - spacing).clip(0) / _NEAR) ** 2) ** 2
    alike = _rivalry(best, rivals, coarse, outlines[1], is_oriented)
    return Correspondence(
        forth=found.forth,
        back=found.back,
        confidence=confidence / (1 + alike[coarse[0].cells]),
        rough=best.rough,
        fit=best.fit,
        is_mirrored=best.side < 0 if is_oriented else None,
        mirror_fits_better=mirror_fits_better,
    )


def _chosen(
    candidates: Sequence[_Candidate], unsteered: _Candidate, reflection: bool | None
) -> tuple[_Candidate, list[_Candidate], bool]:
    """The best, the others that could be right, and whether a better mirror image was passed over.

    The two sides of a body fit about equally, so the mirror image needs a reason: that the best
    map without landmarks misses them, or that the right side fits poorly.
    """
    best, *rivals = sorted(candidates, key=lambda each: each.misfit)
    proper = [each for each in (best, *rivals) if each.side >= 0]
    if reflection or not proper:
        return best, rivals, False
    ratio = best.misfit / proper[0].misfit
    is_asked_for = unsteered.miss > best.miss + _NEAR / 2
    is_needed = ratio < 0.7 and reflection is None and proper[0].fit < _POOR_FIT
    if best.side < 0 and (is_asked_for or is_needed):
        return best, [each for each in rivals if each.side < 0], False
    return proper[0], proper[1:], ratio < 0.5


def _rivalry(
    best: _Candidate,
    rivals: Sequence[_Candidate],
    levels: Sequence[Level],
    outline: Outline,
    is_oriented: bool,
) -> FloatArray:
    """For each point of the level, how many other places suit it about as well as its partner.

    Without an orientation, chance alone can make the wrong side fit a good deal better.
    """
    close, far = (1.03, 1.15) if is_oriented else (1.6, 2.2)
    places, count = [levels[1].points[best.judged.forth]], np.zeros(len(best.judged.forth))
    misfits = [
        max(1 - fit(levels[0], levels[1], each.judged.correlations, 0.7) + each.miss, _LEAST_MISFIT)
        for each in (best, *rivals)
    ]
    for rival, misfit in zip(rivals, misfits[1:], strict=True):
        own = levels[1].points[rival.judged.forth]
        gaps = outline.mean * outline.rows[outline.cells[own], np.array(places)].min(axis=0)
        weight = np.interp(misfit / misfits[0], [close, far], [1, 0])
        count += weight * np.interp(gaps, [2 * _NEAR, 3 * _NEAR], [0, 1])
        places.append(own)
    return count
