"""Gromov-Wasserstein and its fused form with POT's interface."""

from typing import Any

from gromov.pot._forms import Outcome, cost_form, outcome, plan_form
from gromov.pot._solved_pair import SolvedPair


@plan_form
def gromov_wasserstein(
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    log: bool = False,
    armijo: bool = False,
    G0: Any = None,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    **kwargs: Any,
) -> Outcome:
    """The plan between structures C1 and C2 with weights p and q; with `log`, also a dictionary."""
    pair = SolvedPair(None, C1, C2, p, q, loss_fun, 1, G0, max_iter, tol_rel, kwargs)
    return outcome(pair, pair.log("gw_dist") if log else None)


@plan_form
def fused_gromov_wasserstein(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    alpha: float = 0.5,
    armijo: bool = False,
    G0: Any = None,
    log: bool = False,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    **kwargs: Any,
) -> Outcome:
    """`gromov_wasserstein`, with the feature costs M weighed by 1 − α and the structure by α."""
    pair = SolvedPair(M, C1, C2, p, q, loss_fun, alpha, G0, max_iter, tol_rel, kwargs)
    return outcome(pair, pair.log("fgw_dist") if log else None)


gromov_wasserstein2 = cost_form(gromov_wasserstein)
fused_gromov_wasserstein2 = cost_form(fused_gromov_wasserstein)
