"""What a recipe is given, what it returns, and the steps that recipes share."""

import logging
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov._align.motion import Motion
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray
from gromov._base.progress import ProgressCallback
from gromov._graph.graph import Graph
from gromov._solve.gromov_wasserstein import fused_gromov_wasserstein
from gromov._solve.plan_uses import NodeCosts
from gromov._solve.result import Result

# Says what was read and chosen. The command prints these.
note = logging.getLogger("gromov.align").info


@dataclass(frozen=True, kw_only=True)
class Job:
    """The inputs and the user's choices. None leaves a choice to the recipe.

    Attributes:
        landmarks: Positions in the first and in the second specimen. A stack has none.
        overlap: The share of a specimen that has a counterpart in the next.
        motion: "rigid", "similarity", "smooth" or "none".
        search: The keywords of the engine that say how to search, among them the seed.
        problem: The keywords that say what to solve, as far as the user named any. A recipe sees
            only those that its `Kind` takes.
    """

    specimens: Sequence[Specimen]
    kind: str
    landmarks: Sequence[tuple[int, int]] = ()
    overlap: float | None = None
    motion: str | None = None
    reflection: bool | None = None
    search: Mapping[str, Any] = field(default_factory=dict)
    problem: Mapping[str, Any] = field(default_factory=dict)
    n_jobs: int = -1
    progress: ProgressCallback | None = None

    @property
    def seed(self) -> int:
        return int(self.search.get("seed", 0))

    def report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)

    def landmarks_of(self, g: Graph, h: Graph) -> list[tuple[Any, Any]] | None:
        """By name, for graphs that have all the nodes of the two specimens."""
        return [(g.node_names[i], h.node_names[j]) for i, j in self.landmarks] or None

    def solve(self, g: Graph, h: Graph, **keywords: Any) -> Result:
        """One run of the engine. The user's choices of search go before the recipe's."""
        keywords |= self.search
        return fused_gromov_wasserstein(
            g, h, **keywords, n_jobs=self.n_jobs, progress=self.progress or False
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Pair:
    """How one input corresponds to the next.

    Attributes:
        plan: A sparse array with a row for each node of the one, and a column for each of the next.
        confidence: For each row, from 0 to 1.
        scores: Figures by name. Every kind has "overlap" and "related".
        result: The engine's result behind the plan, if there is one.
        costs: Computes each node's share of that result's cost.
    """

    plan: scipy.sparse.csr_array = field(repr=False)
    confidence: FloatArray = field(repr=False)
    scores: dict[str, Any]
    result: Result | None = field(default=None, repr=False)
    costs: Callable[[], NodeCosts] | None = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"costs": self.costs and partial(copy, self.costs())}

    @cached_property
    def partners(self) -> NDArray[np.intp]:
        """For each row, the column that gets most of its mass, or -1."""
        return main_partners(self.plan)


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    """What a recipe found.

    Attributes:
        pairs: For each specimen but the last.
        motions: For the same, onto the last specimen. None if no coordinates move.
        options: Keywords of `align` that repeat it, beside the kind and the search.
        embedding: Coordinates of each specimen in one shared space, where there is no motion.
        files: What `save` writes besides its own: by the name of each file, its writer.
        files_of: The same from the stack of `Aligned`, for files that hold transferred values.
        draw: Draws that stack on a figure, in place of the usual picture.
    """

    pairs: Sequence[Pair]
    motions: Sequence[Motion] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    embedding: Sequence[FloatArray] | None = None
    files: Mapping[str, Callable[[Path], object]] = field(default_factory=dict)
    files_of: Callable[[Any], Mapping[str, Callable[[Path], object]]] | None = None
    draw: Callable[[Any, Any], None] | None = None


Recipe = Callable[[Job], Outcome]
Step = tuple[Pair, Motion | None, Mapping[str, Any]]


def chained(job: Job, of_pair: Callable[[Job, Specimen, Specimen], Step]) -> Outcome:
    """Lays each specimen on the next by `of_pair`, which gives the pair, its motion and its
    options. Of the options, those that all pairs share are kept."""
    steps = [of_pair(job, a, b) for a, b in pairwise(job.specimens)]
    motions = [motion for _, motion, _ in steps if motion is not None]
    for k in reversed(range(len(motions) - 1)):
        motions[k] = motions[k].then(motions[k + 1])
    shared = steps[0][2].items()
    return Outcome(
        pairs=[pair for pair, _, _ in steps],
        motions=motions if len(motions) == len(steps) else None,
        options={k: v for k, v in shared if all(own.get(k) == v for _, _, own in steps)},
    )


def main_partners(plan: scipy.sparse.csr_array) -> NDArray[np.intp]:
    entries = plan.tocoo()
    order = np.lexsort((-entries.col, entries.data))
    order = order[entries.data[order] > 0]
    partners = np.full(plan.shape[0], -1, np.intp)
    partners[entries.row[order]] = entries.col[order]  # Of equal positions, the last counts.
    return partners


def plan_of(partners: NDArray[np.integer], columns: int) -> scipy.sparse.csr_array:
    """Gives each row that has a partner the mass 1 / the number of rows."""
    rows = np.flatnonzero(partners >= 0)
    masses = np.full(len(rows), 1 / len(partners))
    return scipy.sparse.csr_array((masses, (rows, partners[rows])), (len(partners), columns))
