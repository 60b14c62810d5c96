"""One-to-one correspondences between nodes."""

from collections.abc import Hashable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from gromov import _core
from gromov._base.convert import as_jobs
from gromov._base.progress import ProgressCallback, progress_callback
from gromov._graph.graph import Graph
from gromov._solve.alignment import aligned_pair
from gromov._solve.display import Displayed
from gromov._solve.landmarks import Landmarks, native_landmarks
from gromov._solve.options import MAX_ITERATIONS, Alpha, Options, is_multiscale


@dataclass(frozen=True, eq=False, kw_only=True)
class MatchResult(Displayed):
    """A correspondence, in the graphs' node names.

    Attributes:
        pairs: (node of g, node of h), in the order of g's nodes. No node occurs twice.
        unmatched: The nodes of g, and those of h, that are in no pair.
        cost: The FGW objective of the plan that gives each pair the same mass.
        distance: cost^(1/q). Unmatched nodes add nothing, so it is 0 whenever the smaller graph
            is found in the larger, as ethane is in ibuprofen.
        optimal: True only where `cost` is proven to be the minimum. False proves nothing.
        standard_error: Of `cost` where the multiscale method estimates that, else None.
        alpha: The weight that the structure had.
    """

    pairs: list[tuple[Hashable, Hashable]]
    unmatched: tuple[list[Hashable], list[Hashable]]
    cost: float
    distance: float
    optimal: bool = False
    alpha: float | None = None
    standard_error: float | None = None


def match(
    g: Graph,
    h: Graph,
    *,
    alpha: Alpha = None,
    q: float = 2,
    beta: float = 1,
    feature_metric: str = "auto",
    feature_power: float | None = None,
    feature_cost: ArrayLike | None = None,
    landmarks: Landmarks | None = None,
    method: str = "dense",
    effort: str = "balanced",
    seed: int = 0,
    max_iterations: int = MAX_ITERATIONS,
    tolerance: float | None = None,
    n_jobs: int = -1,
    progress: bool | ProgressCallback = False,
) -> MatchResult:
    """Gives each node of the smaller graph its own node of the larger, at a low FGW cost.

    The options are those of `fused_gromov_wasserstein`. Node weights guide the dense search, but
    every pair counts the same in the cost. Nodes without weight stay unmatched. All `landmarks`
    are among the pairs, and no pair whose `feature_cost` is infinite.

    The cost measures the pairs alone. For a distance between the whole graphs, use
    `fused_gromov_wasserstein`.
    """
    options = Options.among(locals())
    options, graphs, given_cost, unit = aligned_pair(options, g, h, feature_cost)
    known = native_landmarks(landmarks, g, h)
    standard_error = None
    with progress_callback(progress, "Matching nodes") as report:
        if is_multiscale(method, feature_cost=feature_cost):
            partners, cost, distance, optimal, standard_error = _core.multiscale_match(
                *graphs, options.native(), landmarks=known, n_jobs=as_jobs(n_jobs), progress=report
            )
        else:
            partners, cost, distance, optimal = _core.match(
                *graphs,
                options.native(),
                feature_cost=given_cost,
                landmarks=known,
                n_jobs=as_jobs(n_jobs),
                progress=report,
            )
    taken = set(partners)
    return MatchResult(
        pairs=[(g.node_names[i], h.node_names[j]) for i, j in enumerate(partners) if j >= 0],
        unmatched=(
            [g.node_names[i] for i, j in enumerate(partners) if j < 0],
            [name for j, name in enumerate(h.node_names) if j not in taken],
        ),
        cost=unit.cost(cost),
        distance=unit.distance(distance),
        optimal=optimal,
        alpha=unit.alpha or options.alpha_used(g, feature_cost),
        standard_error=standard_error and unit.cost(standard_error),
    )
