"""The recipe for networks: keep as many edges as possible, between nodes with like data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov import _core
from gromov._align import general
from gromov._align.recipe import Job, Outcome, Pair, Step, chained, note, plan_of
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov._solve.alignment import aligned
from gromov._solve.options import Options
from gromov._solve.plan_uses import NodeCosts, node_costs
from gromov._solve.posed import with_structure

# Up to these sizes the dense search of `match` takes seconds, and is tried too.
_MOST_DENSE_NODES = 3000
_MOST_DENSE_NODES_WITH_DATA = 1200
# It gives way only to a matching that saves this many more bits for each node.
_CLEARLY_MORE = 0.1


@dataclass(frozen=True)
class _Judged:
    partners: NDArray[np.intp]
    confidence: FloatArray
    edges_kept: float
    evidence: float
    related: bool


def by_kept_edges(job: Job) -> Outcome:
    """Matrices, points and problems that the user has posed get the general recipe."""
    graphs = [each.graph for each in job.specimens]
    are_plain = all(g._edges and not g._source.is_spread and g.weights.all() for g in graphs)
    has_places = any(each.points is not None or each.measurements for each in job.specimens)
    if has_places or not are_plain:
        return general.by_matching(job)
    if job.motion not in (None, "none") or job.reflection:
        raise ValueError("networks have no coordinates to move, so they take no motion")
    if job.problem or job.search.get("method") == "dense":
        return general.by_matching(job)
    return chained(job, _aligned)


def _aligned(job: Job, a: Specimen, b: Specimen) -> Step:
    g, h = aligned(Options(label_scale=1), [a.graph, b.graph])
    _check_data(g, h)
    best, of_match = _judged(job, g, h), None
    if _is_worth_matching(job, g, h, best):
        dense = general.by_matching(replace(job, specimens=[a, b], overlap=None, motion="none"))
        rival = _judged(job, g, h, dense.pairs[0].partners.tolist())
        if best.evidence < rival.evidence + _CLEARLY_MORE * min(len(g), len(h)):
            best, of_match = rival, dense.pairs[0]
    partners, kept = _most_confident(best, job), best.edges_kept
    if partners is not best.partners:
        kept, of_match = _judged(job, g, h, partners.tolist()).edges_kept, None
    note(f"the pairs keep {kept:.0%} of the edges")
    overlap = float(np.mean(partners >= 0))
    scores = {"overlap": overlap, "related": best.related, "edges_kept": kept}
    confidence = np.where(partners >= 0, best.confidence, 0)
    if of_match is not None:
        return replace(of_match, confidence=confidence, scores=scores), None, {}
    plan = plan_of(partners, len(h))
    costs = partial(_edge_costs, g, h, plan)
    return Pair(plan=plan, confidence=confidence, scores=scores, costs=costs), None, {}


def _edge_costs(g: Graph, h: Graph, plan: scipy.sparse.csr_array) -> NodeCosts:
    """Each node's share of the edges on which the matched nodes disagree."""
    g, h = (with_structure(each, "adjacency", "a network") for each in (g, h))
    return node_costs(g, h, plan, alpha=1, beta=0)


def _check_data(g: Graph, h: Graph) -> None:
    for data in ("features", "labels", "edge_features", "edge_labels"):
        first, second = getattr(g, data), getattr(h, data)
        if (first is None) != (second is None):
            note(f"only {(h if first is None else g).name} has {data}, so they are not used")
        elif first is not None and np.prod(first.shape[1:]) != np.prod(second.shape[1:]):
            raise ValueError(
                f"the {data} of {g.name} and {h.name} cannot be compared, as their shapes are "
                f"{first.shape} and {second.shape}"
            )


def _judged(job: Job, g: Graph, h: Graph, given: Sequence[int] = ()) -> _Judged:
    """The given partners, or else those of the sparse search."""
    are_counts = _core.hold_counts([g._native, h._native])
    options = Options(**job.search, feature_metric="cosine" if are_counts else "auto")
    partners, confidence, kept, evidence, related = _core.align_networks(
        g._native,
        h._native,
        options.native(),
        landmarks=[_core.Landmark(*pair) for pair in job.landmarks],
        partners=given,
        n_jobs=job.n_jobs,
        progress=job.progress,
    )
    return _Judged(np.array(partners, np.intp), np.array(confidence), kept, evidence, related)


def _is_worth_matching(job: Job, g: Graph, h: Graph, found: _Judged) -> bool:
    """`match` is the better from edges alone, and on trees, grids and others with long paths."""
    has_data = any(
        all(getattr(each, data) is not None for each in (g, h)) for data in ("features", "labels")
    )
    if max(len(g), len(h)) <= (_MOST_DENSE_NODES_WITH_DATA if has_data else _MOST_DENSE_NODES):
        return True
    if found.related and found.edges_kept > 0.5:
        return False
    return not (_core.is_small_world(g._native) or _core.is_small_world(h._native))


def _most_confident(found: _Judged, job: Job) -> NDArray[np.intp]:
    """The partners of as many nodes as the user's `overlap` says, among them all landmarks."""
    count = max(round((job.overlap or 1) * len(found.partners)), len(job.landmarks), 1)
    if count >= np.count_nonzero(found.partners >= 0):
        return found.partners
    rank = np.where(found.partners >= 0, found.confidence, -1)
    rank[[row for row, _ in job.landmarks]] = 2
    partners = found.partners.copy()
    partners[np.argsort(-rank, kind="stable")[count:]] = -1
    return partners
