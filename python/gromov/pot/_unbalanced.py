"""Fused unbalanced Gromov-Wasserstein with POT's interface."""

from typing import Any

import numpy as np
from scipy.special import xlogy

from gromov._base.convert import FloatArray, as_number
from gromov._solve.options import Options
from gromov.pot._conventions import mass_of, shared_mass
from gromov.pot._forms import Outcome, cost_form, plan_form, warned
from gromov.pot._solved_pair import SolvedPair


@plan_form
def fused_unbalanced_gromov_wasserstein(
    Cx: Any,
    Cy: Any,
    wx: Any = None,
    wy: Any = None,
    reg_marginals: Any = 10,
    epsilon: float = 0,
    divergence: str = "kl",
    unbalanced_solver: str = "mm",
    alpha: float = 0,
    M: Any = None,
    init_duals: Any = None,
    init_pi: Any = None,
    max_iter: float = 100,
    tol: float = 1e-7,
    max_iter_ot: float = 500,
    tol_ot: float = 1e-7,
    log: bool = False,
    verbose: bool = False,
    **kwargs_solve: Any,
) -> Outcome:
    """POT's two plans, which here are equal; with `log`, also a dictionary."""
    if divergence != "kl":
        raise ValueError(f"divergence = {divergence!r} is not supported: only 'kl' is")
    if not 0 <= as_number(alpha, "alpha") < np.inf:
        raise ValueError(f"alpha must be a finite number that is not negative, not {alpha}")
    # POT weighs the structure by 1 and M by `alpha`, so our problem is its times `share`.
    share = 1 if M is None else 1 / (1 + alpha)
    penalties = np.broadcast_to(np.asarray(reg_marginals, dtype=float), 2)
    masses = np.array([mass_of(wx, "wx"), mass_of(wy, "wy")])
    if np.isinf(penalties).all():
        shared_mass(wx, wy)
    scale = _scale(masses, penalties, as_number(epsilon, "epsilon"))
    pair = SolvedPair(
        M,
        Cx,
        Cy,
        wx,
        wy,
        "square_loss",
        share,
        init_pi,
        Options.max_iterations,
        1,
        kwargs_solve | {"verbose": verbose},
        scale=scale,
        marginal_penalty=share * penalties,
        regularization=2 * share * as_number(epsilon, "epsilon"),
    )
    plan, units = warned(pair).plan(), pair.weights
    a, b = masses[0] * units[0], masses[1] * units[1]
    # Our cost holds the penalties for weights of sum 1.
    matching = pair.cost / share - scale**2 * _penalty(plan / scale, units, penalties)
    entropy = epsilon * _divergence(plan, np.outer(a, b))
    cost = matching + _penalty(plan, [a, b], penalties) + entropy
    if not log:
        return Outcome((plan, plan.copy()), cost)
    found = {"error": [], "linear_cost": matching - pair.feature_term() / share, "fugw_cost": cost}
    return Outcome((plan, plan.copy(), found), (cost, found))


fused_unbalanced_gromov_wasserstein2 = cost_form(fused_unbalanced_gromov_wasserstein)


def _scale(masses: FloatArray, penalties: FloatArray, epsilon: float) -> float:
    """The factor of the plan at which the weights' sums only add a constant to the objective."""
    if np.isinf(penalties).any():
        return float(masses[penalties.argmax()])
    if not (penalties > 0).all() or not 0 <= epsilon < np.inf:  # The solver refuses these.
        return 1
    return float(np.exp((penalties + epsilon) @ np.log(masses) / (penalties.sum() + epsilon)))


def _penalty(plan: FloatArray, weights: list[FloatArray], penalties: FloatArray) -> float:
    sides = zip(penalties, (plan.sum(axis=1), plan.sum(axis=0)), weights, strict=True)
    return sum(rho * _divergence(sums, own) for rho, sums, own in sides if rho < np.inf)


def _divergence(x: FloatArray, weights: FloatArray) -> float:
    """KL(x ⊗ x | weights ⊗ weights)"""
    mass = x.sum(dtype=float)
    return float(2 * mass * (xlogy(x, x) - xlogy(x, weights)).sum() - mass**2 + weights.sum() ** 2)
