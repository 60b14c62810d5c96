"""Gromov-Wasserstein and Fused Gromov-Wasserstein between two graphs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike

from gromov import _core
from gromov._base.convert import as_floats, as_jobs, as_matrix
from gromov._base.progress import ProgressCallback, progress_callback
from gromov._graph.graph import Graph
from gromov._solve.alignment import aligned_pair
from gromov._solve.landmarks import Landmarks, native_landmarks
from gromov._solve.options import MAX_ITERATIONS, Alpha, Auto, LabelWeights, Options, is_multiscale
from gromov._solve.result import Result


def fused_gromov_wasserstein(
    g: Graph,
    h: Graph,
    *,
    alpha: Alpha = None,
    q: float = 2,
    beta: Auto = 1,
    label_scale: Auto = 0,
    label_weights: LabelWeights = None,
    length_scale: Auto = 1,
    feature_metric: str = "auto",
    feature_power: float | None = None,
    feature_cost: ArrayLike | None = None,
    landmarks: Landmarks | None = None,
    method: str = "dense",
    effort: str = "balanced",
    init: ArrayLike | None = None,
    seed: int = 0,
    max_iterations: int = MAX_ITERATIONS,
    tolerance: float | None = None,
    mass: float = 1,
    semirelaxed: bool = False,
    loss: str = "power",
    regularization: float = 0,
    marginal_penalty: float | Sequence[float] | None = None,
    n_jobs: int = -1,
    progress: bool | ProgressCallback = False,
) -> Result:
    """Fused Gromov-Wasserstein (Vayer, Chapel, Flamary, Tavenard, Courty 2019).

    Searches for the plan T with the least

        (1 − α) Σ_ij d(a_i, a'_j)^q T_ij + α Σ_ijkl |C_ik − C'_jl|^q T_ij T_kl.

    The problem is not convex, so the cost found is an upper bound of the minimum. With the
    dense method it does not depend on the order of the nodes or of the two graphs.

    Args:
        alpha: The weight of the structure, from 0 (Wasserstein between the features) to 1
            (Gromov-Wasserstein). By default 0.5, or 1 for graphs without features or labels.
            "auto" gives the two terms the same say; the result has the number.
        q: The order, at least 1.
        beta: The weight of edge data. For graphs that have some, β e(E_ik, E'_jl) is added to
            |C_ik − C'_jl|^q. For edge labels e counts the columns that differ, and "no edge" is a
            label of its own. For edge features it is the squared Euclidean distance, and no edge is
            the zero vector. 0 ignores edge data. "auto" lets an edge's data count as much as the
            edge's own entry in the structure.
        label_scale: If positive, labels count beside the features: each column that differs adds
            this to the power `feature_power`. "auto" gives the two the same say.
        label_weights: A whole number for each column of labels, by which "hamming" counts it.
            "auto" lets the element of a molecule's atom count as much as its other labels.
        length_scale: Multiplies both structures. "auto" is 1, unless alpha="auto" would lie too
            close to 1 to be written down.
        feature_metric: "euclidean" compares features and "hamming" labels. "auto" takes features
            where the graphs have them, else labels. "cosine" and "correlation" are 1 minus that
            between features. "kl" is the Kullback-Leibler divergence from g's counts to h's, with
            0.01 added to each and a node's scaled to sum to 1.
        feature_power: The power of d, in place of q. For "cosine", "correlation" and "kl" it is 1
            by default.
        feature_cost: A non-negative len(g) × len(h) matrix to use as it is, in place of d^q.
            The plan puts no mass where it is infinite, whatever alpha is.
        landmarks: Pairs (node of g, node of h), by name, that are known to correspond. The lighter
            node of each gets no other partner, and the search keeps to plans that agree with them.
        method: "dense" works on the full matrices. "multiscale" builds none, for large graphs
            of distances: it matches parts of them and refines that plan to all nodes. Its cost
            may be an estimate; see `Result.standard_error`. It takes none of feature_cost, init,
            semirelaxed, loss and regularization.
        effort: "fast" (one descent, or two for a soft plan), "balanced" or "thorough". With the
            dense method, more never gives a higher cost.
        init: A plan, dense or sparse, from which the first descent starts.
        seed: For the random starts of "thorough", and the samples of "multiscale".
        max_iterations: The most steps of one descent.
        tolerance: A descent may stop once a step gains less than this share of the cost. It is at
            least 0 and below 1, and by default 1e-9. Soft plans by default go on until they stop
            changing; 1e-3 is several times faster.
        mass: Below 1, only this much is matched, and the weights are upper limits (partial FGW).
        semirelaxed: Sets the weights of h free, to find g in h or to partition g by h.
            A node of h whose weight is 0 still gets no mass.
        loss: "power" is |a − b|^q. "kl" is a log(a / b) − a + b, for structures that are not
            negative; the order of the graphs then matters.
        regularization: If positive, the plan is soft: it minimises the cost plus this times
            Σ T log T (entropic FGW). `cost` is without that term.
        marginal_penalty: Lets the plan's sums leave the weights (unbalanced FGW), at this price
            for KL(sums ⊗ sums | weights ⊗ weights), which is part of `cost`. A number, or one for
            each graph; inf keeps that graph's weights. Without `regularization` it is slower.
        n_jobs: The most threads: -1 for all cores, -2 for all but one. No result depends on it.
        progress: True for a bar on standard error, or a function of (done, total).
    """
    given = Options.among(locals())
    options, graphs, cost, unit = aligned_pair(given, g, h, feature_cost)
    known = native_landmarks(landmarks, g, h)
    shape = len(g), len(h)
    threads = as_jobs(n_jobs)
    standard_error, native_options = None, options.native()
    with progress_callback(progress, "Comparing graphs") as report:
        if not is_multiscale(method, feature_cost=feature_cost, init=init):
            native = _core.fused_gromov_wasserstein(
                *graphs,
                native_options,
                feature_cost=cost,
                init=_as_init(init, shape),
                landmarks=known,
                n_jobs=threads,
                progress=report,
            )
        else:
            native = _core.multiscale_fused_gromov_wasserstein(
                *graphs, native_options, landmarks=known, n_jobs=threads, progress=report
            )
            standard_error = native.standard_error
    alpha = options.alpha_used(g, feature_cost)
    # A problem that was solved in other units can only be repeated by "auto".
    used = (given if unit.alpha else options).keywords(fused_gromov_wasserstein)
    if not unit.alpha:
        used["alpha"] = alpha
    if alpha < 1 and feature_cost is None:
        settled = _core.tile_options(graphs[:1], graphs[1:], native_options).fgw
        used |= {
            "feature_metric": settled.feature_metric.name,
            "feature_power": settled.feature_power,
        }
    return Result(
        cost=unit.cost(native.cost),
        distance=unit.distance(native.distance),
        plan=_sparse_plan(native, shape),
        converged=native.converged,
        iterations=native.iterations,
        standard_error=standard_error and unit.cost(standard_error),
        optimal=native.optimal,
        alpha=unit.alpha or alpha,
        options=used | {"method": method},
    )


def gromov_wasserstein(
    g: Graph,
    h: Graph,
    *,
    q: float = 2,
    beta: Auto = 1,
    landmarks: Landmarks | None = None,
    method: str = "dense",
    effort: str = "balanced",
    init: ArrayLike | None = None,
    seed: int = 0,
    max_iterations: int = MAX_ITERATIONS,
    tolerance: float | None = None,
    mass: float = 1,
    semirelaxed: bool = False,
    loss: str = "power",
    regularization: float = 0,
    marginal_penalty: float | Sequence[float] | None = None,
    n_jobs: int = -1,
    progress: bool | ProgressCallback = False,
) -> Result:
    """Gromov-Wasserstein (Mémoli 2011): cost = min Σ_ijkl |C_ik − C'_jl|^q T_ij T_kl.

    This is `fused_gromov_wasserstein` with alpha=1, which ignores features and labels.
    """
    return fused_gromov_wasserstein(**locals(), alpha=1)


def lower_bound(
    g: Graph,
    h: Graph,
    *,
    alpha: Alpha = None,
    q: float = 2,
    beta: Auto = 1,
    label_scale: Auto = 0,
    label_weights: LabelWeights = None,
    length_scale: Auto = 1,
    feature_metric: str = "auto",
    feature_power: float | None = None,
    feature_cost: ArrayLike | None = None,
) -> float:
    """A number that no plan's cost in `fused_gromov_wasserstein` is below.

    It is the exact transport cost for (1 − α) d(a_i, a'_j)^q + α W_q^q(C_i·, C'_j·), where W_q
    compares two rows as weighted samples: Mémoli's (2011) third lower bound with the feature term.
    """
    options = Options.among(locals())
    options, graphs, cost, unit = aligned_pair(options, g, h, feature_cost)
    return unit.cost(_core.lower_bound(*graphs, options.native(), feature_cost=cost))


def _as_init(init: Any, shape: tuple[int, int]) -> Any:
    if init is None:
        return None
    matrix = init if scipy.sparse.issparse(init) else as_matrix(init, "init")
    if matrix.shape != shape:
        raise ValueError(f"init has shape {matrix.shape}, but the graphs need {shape}")
    plan = scipy.sparse.coo_array(matrix, copy=True)
    plan.sum_duplicates()
    if plan.nnz == 0:
        raise ValueError("init is zero everywhere")
    return as_floats(plan.data, "init"), (plan.row.astype(np.int32), plan.col.astype(np.int32))


def _sparse_plan(native: _core.FgwResult, shape: tuple[int, int]) -> scipy.sparse.csr_array:
    """The entries come sorted by position, and SciPy's sorting costs more than a small solve."""
    masses, (rows, columns) = native.plan
    starts = rows.searchsorted(np.arange(shape[0] + 1, dtype=rows.dtype)).astype(rows.dtype)
    return scipy.sparse.csr_array((masses, columns, starts), shape=shape)
