"""The recipes that suit any graphs: one plan, or one matching, and the motion that fits it."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov._align.fitting import similarity
from gromov._align.genes import with_common_genes
from gromov._align.motion import Motion
from gromov._align.recipe import Job, Outcome, Pair, Step, chained, main_partners, note, plan_of
from gromov._align.specimen import Specimen
from gromov._align.units import scales_of
from gromov._graph.graph import Graph
from gromov._graph.labels import label_codes
from gromov._solve.gromov_wasserstein import fused_gromov_wasserstein
from gromov._solve.match import match
from gromov._solve.options import Options
from gromov._solve.plan_uses import node_costs, superpose
from gromov._solve.posed import scaled, with_structure
from gromov._solve.result import Result

# A node is unmatched if its share of the plan is below this part of its share of the weights.
_LEAST_MATCHED = 1e-3
# A mirror image that leaves less than this share of the distance is worth a warning.
_CLEARLY_CLOSER = 0.8
# Graphs are unrelated if their plan has more than this share of the cost of a shuffled one.
_MOST_OF_CHANCE = 0.5
_ROUNDS = 6


def keywords_of(function: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in options.keys() & signature(function).parameters}


def by_plans(job: Job, scales: Sequence[float] | None = None) -> Outcome:
    """Solves FGW between the graphs as they were read, with any options that the user named.

    Args:
        scales: What takes each specimen to the unit of the last. By default shapes go by their
            sizes, and all else keeps its lengths.
    """
    job = _with_features(job)
    has_unit = job.kind in ("tissue", "points", "mesh") and "neighbors" not in job.problem
    if scales is None and has_unit and job.motion != "rigid":
        is_part = (job.overlap or 1) < 1 or {"mass", "marginal_penalty"} & job.problem.keys()
        scales = scales_of(job.specimens, are_whole=not is_part)
    scale_of = dict(zip(job.specimens, scales or [1] * len(job.specimens), strict=True))
    for each in (each for each in job.specimens if scale_of[each] != 1):
        note(f"scaling {each.name} by {scale_of[each]:.4g}; --motion rigid keeps its unit")
    return chained(job, partial(_planned, scale_of=scale_of))


def by_matching(job: Job) -> Outcome:
    """One partner for each node of the smaller graph."""
    has_own_weights = any(each.graph._source.is_spread for each in job.specimens)
    if job.overlap is not None or has_own_weights:
        return by_plans(job)
    return chained(_with_features(job), _matched)


def _with_features(job: Job) -> Job:
    if job.motion == "smooth":
        raise ValueError(
            "a smooth motion is only for tissue and points in 2-D or 3-D, without options that "
            "pose a problem of their own"
        )
    for each in (each for each in job.specimens if each.points is None and each.measurements):
        raise ValueError(
            f"{each.name} has no coordinates, which these options need; name them with the option "
            "coordinates, as in X_pca or X"
        )
    if job.problem.get("alpha") == 1:
        return job
    return replace(job, specimens=with_common_genes(job.specimens))


def _planned(job: Job, a: Specimen, b: Specimen, scale_of: Mapping[Specimen, float]) -> Step:
    g, h = (_in_unit(each.graph, scale_of[each]) for each in (a, b))
    if (structure := job.problem.get("structure")) and g._edges and h._edges:
        g, h = with_structure(g, structure, a.name), with_structure(h, structure, b.name)
    keywords = {"alpha": "auto", "mass": job.overlap or 1}
    keywords |= keywords_of(fused_gromov_wasserstein, job.problem)
    result = job.solve(g, h, **keywords, landmarks=job.landmarks_of(g, h))
    if not result.plan.nnz:
        raise ValueError(f"no mass of {a.name} was matched; raise marginal_penalty")
    is_unbalanced = np.isfinite(job.problem.get("marginal_penalty", math.inf)).any()
    if is_unbalanced or (job.problem.get("regularization") and keywords["mass"] != 1):
        result = replace(result, plan=_without_unmatched(result.plan, g, h))
    pair = _pair(job, g, h, result, keywords)
    motion = _motion(job, a, b, pair, scale_of[a] / scale_of[b])
    # Naming alpha would turn a job that ran by a recipe into a problem of the user's own.
    options = {"alpha": result.alpha} if job.problem else {}
    return pair, motion, options | _chosen(job, motion)


def _chosen(job: Job, motion: Motion | None) -> dict[str, Any]:
    if motion is None:
        return {}
    kind = "rigid" if math.isclose(motion.scale, 1) else "similarity"
    return {"motion": job.motion or kind, "reflection": bool(job.reflection)}


def _in_unit(graph: Graph, scale: float) -> Graph:
    power = 2 if graph._source.structure == "sqeuclidean" else 1
    return scaled(graph, Options(length_scale=scale), power)


def _matched(job: Job, a: Specimen, b: Specimen) -> Step:
    g, h = (each.graph._replace(node_names=None) for each in (a, b))
    g._recipe, h._recipe = a.graph._recipe, b.graph._recipe
    found = match(
        g,
        h,
        **job.problem,
        **job.search,
        landmarks=job.landmarks_of(g, h),
        n_jobs=job.n_jobs,
        progress=job.progress or False,
    )
    partners, options = np.full(len(g), -1), dict(found.options or {})
    rows, columns = np.array(found.pairs).T
    partners[rows] = columns
    if structure := options.get("structure"):
        g, h = with_structure(g, structure, a.name), with_structure(h, structure, b.name)
    result = Result(
        **keywords_of(Result, vars(found)),
        plan=plan_of(partners, len(h)) * (len(g) / len(rows)),
        converged=True,
        iterations=0,
    )
    pair = _pair(job, g, h, result, options)
    motion = _motion(job, a, b, pair, 1)
    return pair, motion, options | _chosen(job, motion)


def _pair(job: Job, g: Graph, h: Graph, result: Result, keywords: Mapping[str, Any]) -> Pair:
    """A node's confidence is the share of its cost under shuffled partners that the plan saves,
    divided among the nodes that look just like its partner."""
    plan, keywords = result.plan, keywords_of(node_costs, {**keywords, **job.search})
    costs = node_costs(g, h, plan, **keywords)
    by_chance = node_costs(g, h, _shuffled(plan, job.seed), **keywords).g
    with np.errstate(invalid="ignore", divide="ignore"):
        saved = np.where(costs.g == 0, 1, np.nan_to_num(1 - costs.g / by_chance, neginf=0))
        is_related = not np.nansum(costs.g) > _MOST_OF_CHANCE * np.nansum(by_chance)
    partners = main_partners(plan)
    confidence = saved.clip(0, 1) / _lookalikes(h)[partners]
    confidence[[row for row, _ in job.landmarks]] = 1
    scores = {"overlap": float(np.mean(partners >= 0)), "related": is_related}
    return Pair(plan=plan, confidence=confidence, scores=scores, result=result, costs=lambda: costs)


def _lookalikes(graph: Graph) -> NDArray[np.intp]:
    """For each node, how many have the same data and the same surroundings along the edges."""
    if graph._edges is None or len(np.unique(graph._edges.lengths)) > 1:
        return np.ones(len(graph), np.intp)
    data = [
        graph.weights,
        graph.features,
        None if graph.labels is None else label_codes(graph.labels),
    ]
    table = np.column_stack([own for own in data if own is not None])
    rng, joined = np.random.default_rng(0), (graph._edges.adjacency() != 0).astype(np.uint64)
    colours = np.unique(table, axis=0, return_inverse=True)[1].ravel()
    for _ in range(_ROUNDS):
        classes = np.unique(colours, return_inverse=True)[1]
        own, out, into = rng.integers(2**64, size=(3, len(graph)), dtype=np.uint64)[:, classes]
        colours = own + joined @ out + joined.T @ into
    _, classes, sizes = np.unique(colours, return_inverse=True, return_counts=True)
    return sizes[classes]


def _shuffled(plan: scipy.sparse.csr_array, seed: int) -> scipy.sparse.csr_array:
    entries = plan.tocoo()
    columns = np.random.default_rng(seed).permutation(entries.col)
    return scipy.sparse.csr_array((entries.data, (entries.row, columns)), plan.shape)


def _without_unmatched(plan: scipy.sparse.csr_array, g: Graph, h: Graph) -> scipy.sparse.csr_array:
    """A soft plan leaves a trace of mass on every node, which must not give it a partner."""
    rows, columns = (
        plan.sum(axis=axis) >= _LEAST_MATCHED * plan.sum() * graph.weights
        for axis, graph in ((1, g), (0, h))
    )
    entries = plan.tocoo()
    kept = np.flatnonzero(rows[entries.row] & columns[entries.col])
    positions = entries.row[kept], entries.col[kept]
    return scipy.sparse.csr_array((entries.data[kept], positions), shape=plan.shape)


def _motion(job: Job, a: Specimen, b: Specimen, pair: Pair, scale: float) -> Motion | None:
    """The best that the job allows, if all lie in one space. It gives the pair its RMSD."""
    dimensions = {None if each.points is None else each.points.shape[1] for each in job.specimens}
    if job.motion == "none":
        return None
    if a.points is None or b.points is None or dimensions not in ({2}, {3}):
        if dimensions != {None}:
            note("moving no coordinates, as the graphs do not all lie in 2-D or all in 3-D")
        return None
    if job.motion == "similarity" and scale == 1:
        plan = pair.plan.tocoo()
        scale = similarity(a.points[plan.row], b.points[plan.col], plan.data, False).scale
    clouds = pair.plan, scale * a.points, b.points
    fit = superpose(*clouds, reflection=bool(job.reflection))
    mirrored = superpose(*clouds, reflection=True)
    if mirrored.rmsd < _CLEARLY_CLOSER * fit.rmsd and fit.rmsd > 1e-9 * np.ptp(b.points):
        warnings.warn(
            f"{a.name} was matched as a mirror image (RMSD {fit.rmsd:.3g}, mirrored "
            f"{mirrored.rmsd:.3g}); give reflection=True (--reflection) if it is one, or else "
            "landmarks that settle the side",
            stacklevel=2,
        )
    pair.scores["rmsd"] = fit.rmsd
    return Motion(scale * fit.rotation, fit.translation)
