"""Partial Gromov-Wasserstein, also fused and entropic, with POT's interface."""

from typing import Any

from gromov.pot._forms import Outcome, cost_form, outcome, plan_form, warned
from gromov.pot._partial_pair import PartialPair


@plan_form
def partial_gromov_wasserstein(
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    m: float | None = None,
    loss_fun: str = "square_loss",
    nb_dummies: int = 1,
    G0: Any = None,
    thres: float = 1,
    numItermax: float = 1e4,
    tol: float = 1e-8,
    symmetric: bool | None = None,
    warn: bool = True,
    log: bool = False,
    verbose: bool = False,
    **kwargs: Any,
) -> Outcome:
    """The best plan that moves only the mass `m`; with `log`, also a dictionary."""
    pair = PartialPair(
        None, C1, C2, p, q, loss_fun, 1, G0, numItermax, m, None, kwargs | {"verbose": verbose}
    )
    return outcome(
        warned(pair), {"loss": [pair.cost], "partial_gw_dist": pair.cost} if log else None
    )


@plan_form
def partial_fused_gromov_wasserstein(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    m: float | None = None,
    loss_fun: str = "square_loss",
    alpha: float = 0.5,
    nb_dummies: int = 1,
    G0: Any = None,
    thres: float = 1,
    numItermax: float = 1e4,
    tol: float = 1e-8,
    symmetric: bool | None = None,
    warn: bool = True,
    log: bool = False,
    verbose: bool = False,
    **kwargs: Any,
) -> Outcome:
    """`partial_gromov_wasserstein` with the feature costs M."""
    pair = PartialPair(
        M, C1, C2, p, q, loss_fun, alpha, G0, numItermax, m, None, kwargs | {"verbose": verbose}
    )
    return outcome(
        warned(pair), {"loss": [pair.cost], "partial_fgw_dist": pair.cost} if log else None
    )


@plan_form
def entropic_partial_gromov_wasserstein(
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    reg: float = 1.0,
    m: float | None = None,
    loss_fun: str = "square_loss",
    G0: Any = None,
    numItermax: float = 1000,
    tol: float = 1e-7,
    symmetric: bool | None = None,
    log: bool = False,
    verbose: bool = False,
) -> Outcome:
    """`partial_gromov_wasserstein` with `reg` Σ T log T added to the cost."""
    pair = PartialPair(
        None, C1, C2, p, q, loss_fun, 1, G0, numItermax, m, reg, {"verbose": verbose}
    )
    return outcome(warned(pair), {"err": [], "partial_gw_dist": pair.cost} if log else None)


@plan_form
def entropic_partial_fused_gromov_wasserstein(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    reg: float = 1.0,
    m: float | None = None,
    loss_fun: str = "square_loss",
    alpha: float = 0.5,
    G0: Any = None,
    numItermax: float = 1000,
    tol: float = 1e-7,
    symmetric: bool | None = None,
    log: bool = False,
    verbose: bool = False,
) -> Outcome:
    """`entropic_partial_gromov_wasserstein` with the feature costs M."""
    pair = PartialPair(
        M, C1, C2, p, q, loss_fun, alpha, G0, numItermax, m, reg, {"verbose": verbose}
    )
    return outcome(warned(pair), {"err": [], "partial_fgw_dist": pair.cost} if log else None)


partial_gromov_wasserstein2 = cost_form(partial_gromov_wasserstein, tol=1e-7, warn=False)
partial_fused_gromov_wasserstein2 = cost_form(
    partial_fused_gromov_wasserstein, tol=1e-7, warn=False
)
entropic_partial_gromov_wasserstein2 = cost_form(entropic_partial_gromov_wasserstein)
entropic_partial_fused_gromov_wasserstein2 = cost_form(entropic_partial_fused_gromov_wasserstein)
