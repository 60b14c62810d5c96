"""The recipes that suit any graphs: one plan, or one matching, and the motion that fits it."""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from inspect import signature
from typing import Any

import numpy as np
import scipy.sparse

from gromov._align.genes import with_common_genes
from gromov._align.motion import Motion
from gromov._align.recipe import Job, Outcome, Pair, Step, chained, note, plan_of
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov._solve.gromov_wasserstein import fused_gromov_wasserstein
from gromov._solve.match import match
from gromov._solve.plan_uses import NodeCosts, node_costs, superpose
from gromov._solve.posed import with_structure
from gromov._solve.result import Result

# A node is unmatched if its share of the plan is below this part of its share of the weights.
_LEAST_MATCHED = 1e-3
# A mirror image that leaves less than this share of the distance is worth a warning.
_CLEARLY_CLOSER = 0.8


def keywords_of(function: Callable[..., Any], options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in options.keys() & signature(function).parameters}


def by_plans(job: Job) -> Outcome:
    """Solves FGW between the graphs as they were read, with any options that the user named."""
    return chained(_with_features(job), _planned)


def by_matching(job: Job) -> Outcome:
    """One partner for each node of the smaller graph."""
    has_own_weights = any(each.graph._source.is_spread for each in job.specimens)
    if job.overlap is not None or has_own_weights:
        return by_plans(job)
    return chained(_with_features(job), _matched)


def _with_features(job: Job) -> Job:
    for each in (each for each in job.specimens if each.points is None and each.measurements):
        raise ValueError(
            f"{each.name} has no coordinates, which these options need; name them with the option "
            "coordinates, as in X_pca or X"
        )
    if job.problem.get("alpha") == 1:
        return job
    return replace(job, specimens=with_common_genes(job.specimens))


def _planned(job: Job, a: Specimen, b: Specimen) -> Step:
    g, h = a.graph, b.graph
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
    pair, motion = _finished(job, a, b, result, partial(node_costs, g, h), keywords)
    return pair, motion, {**job.problem, "alpha": result.alpha}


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
    pair, motion = _finished(job, a, b, result, partial(node_costs, g, h), options)
    return pair, motion, options


def _finished(
    job: Job,
    a: Specimen,
    b: Specimen,
    result: Result,
    costs_of: Callable[..., NodeCosts],
    keywords: Mapping[str, Any],
) -> tuple[Pair, Motion | None]:
    plan, keywords = result.plan, keywords_of(node_costs, {**keywords, **job.search})
    costs = cache(partial(costs_of, plan, **keywords))
    by_chance = costs_of(_shuffled(plan, job.seed), **keywords).g
    with np.errstate(invalid="ignore", divide="ignore"):
        gain = np.where(costs().g == 0, 1, np.nan_to_num(1 - costs().g / by_chance, neginf=0))
    matched = np.ravel(plan.sum(axis=1)) > 0
    scores = {"overlap": float(matched.mean()), "related": bool(gain[matched].mean() > 0.5)}
    motion = None
    if (points := _in_one_space(job, a, b)) is not None:
        motion, scores["rmsd"] = _fitted(job, a.name, plan, *points)
    pair = Pair(plan=plan, confidence=gain.clip(0, 1), scores=scores, result=result, costs=costs)
    return pair, motion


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


def _in_one_space(job: Job, a: Specimen, b: Specimen) -> tuple[FloatArray, FloatArray] | None:
    if job.motion == "none":
        return None
    dimensions = {None if each.points is None else each.points.shape[1] for each in job.specimens}
    if a.points is not None and b.points is not None and dimensions in ({2}, {3}):
        return a.points, b.points
    note("moving no coordinates, as the graphs do not all lie in 2-D or all in 3-D")
    return None


def _fitted(
    job: Job, name: str, plan: scipy.sparse.csr_array, x: FloatArray, y: FloatArray
) -> tuple[Motion, float]:
    fit = superpose(plan, x, y, reflection=bool(job.reflection))
    mirrored = superpose(plan, x, y, reflection=True)
    if mirrored.rmsd < _CLEARLY_CLOSER * fit.rmsd and fit.rmsd > 1e-9 * np.ptp(y):
        warnings.warn(
            f"{name} was matched as a mirror image (RMSD {fit.rmsd:.3g}, mirrored "
            f"{mirrored.rmsd:.3g}); give reflection=True (--reflection) if it is one, or else "
            "landmarks that settle the side",
            stacklevel=2,
        )
    return Motion(fit.rotation, fit.translation), fit.rmsd
