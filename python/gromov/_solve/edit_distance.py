"""The number of edits between two graphs."""

from collections.abc import Hashable
from dataclasses import dataclass

from gromov import _core
from gromov._base.convert import as_choice, as_jobs, as_seed
from gromov._base.progress import ProgressCallback, progress_callback
from gromov._graph.graph import Graph
from gromov._solve.alignment import aligned_pair
from gromov._solve.display import Displayed
from gromov._solve.options import Options

_BY_LABELS = Options(feature_metric="hamming")


@dataclass(frozen=True, eq=False, kw_only=True)
class EditResult(Displayed):
    """A way to turn g into h, in the graphs' node names.

    Attributes:
        distance: The edits that `pairs` needs, and so never fewer than the least number.
        lower_bound: No way needs fewer edits.
        optimal: Whether the two are equal. False proves nothing.
        pairs: (node of g, the node of h that it becomes), in the order of g's nodes.
        unmatched: The nodes that are deleted from g, and those of h that are inserted.
    """

    distance: int
    lower_bound: int
    optimal: bool
    pairs: list[tuple[Hashable, Hashable]]
    unmatched: tuple[list[Hashable], list[Hashable]]


def edit_distance(
    g: Graph,
    h: Graph,
    *,
    effort: str = "balanced",
    seed: int = 0,
    n_jobs: int = -1,
    progress: bool | ProgressCallback = False,
) -> EditResult:
    """The number of nodes and edges to insert, delete or relabel so that g becomes h.

    The graphs are given by edges, and have no features and at most 5,000 nodes. Edge lengths and
    node weights play no part. If either graph is directed, an edge of the other is an arc each way.

    Args:
        effort: "fast", "balanced" or "thorough". More effort never gives a higher distance.
        seed, n_jobs, progress: As in `fused_gromov_wasserstein`.
    """
    _, graphs, _ = aligned_pair(_BY_LABELS, g, h, None)
    with progress_callback(progress, "Searching for edits") as report:
        partners, distance, lower_bound = _core.edit_distance(
            *graphs,
            effort=as_choice(effort, _core.Effort, "effort"),
            seed=as_seed(seed),
            n_jobs=as_jobs(n_jobs),
            progress=report,
        )
    first, second, taken = g.node_names, h.node_names, set(partners)
    return EditResult(
        distance=distance,
        lower_bound=lower_bound,
        optimal=distance == lower_bound,
        pairs=[(first[i], second[j]) for i, j in enumerate(partners) if j >= 0],
        unmatched=(
            [first[i] for i, j in enumerate(partners) if j < 0],
            [name for j, name in enumerate(second) if j not in taken],
        ),
    )
