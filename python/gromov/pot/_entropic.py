"""Entropic Gromov-Wasserstein and its fused form with POT's interface."""

from typing import Any

from gromov.pot._conventions import as_regularization
from gromov.pot._solved_pair import SolvedPair
from gromov.pot._variant_results import cost_of, plan_of


def entropic_gromov_wasserstein(
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    loss_fun: str = "square_loss",
    epsilon: float = 0.1,
    symmetric: bool | None = None,
    G0: Any = None,
    max_iter: float = 1000,
    tol: float = 1e-9,
    solver: str = "PGD",
    warmstart: bool = False,
    verbose: bool = False,
    log: bool = False,
    **kwargs: Any,
) -> Any:
    """The plan with the least cost plus `epsilon` Σ T log T; with `log`, also a dictionary."""
    pair = _solve(
        None,
        C1,
        C2,
        p,
        q,
        loss_fun,
        1,
        G0,
        max_iter,
        epsilon,
        solver,
        kwargs | {"verbose": verbose},
    )
    return plan_of(pair, {"err": [], "gw_dist": pair.cost} if log else None)


def entropic_gromov_wasserstein2(
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    loss_fun: str = "square_loss",
    epsilon: float = 0.1,
    symmetric: bool | None = None,
    G0: Any = None,
    max_iter: float = 1000,
    tol: float = 1e-9,
    solver: str = "PGD",
    warmstart: bool = False,
    verbose: bool = False,
    log: bool = False,
    **kwargs: Any,
) -> Any:
    """The cost of the plan of `entropic_gromov_wasserstein`."""
    pair = _solve(
        None,
        C1,
        C2,
        p,
        q,
        loss_fun,
        1,
        G0,
        max_iter,
        epsilon,
        solver,
        kwargs | {"verbose": verbose},
    )
    return cost_of(pair, {"err": [], "gw_dist": pair.cost} if log else None)


def entropic_fused_gromov_wasserstein(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    loss_fun: str = "square_loss",
    epsilon: float = 0.1,
    symmetric: bool | None = None,
    alpha: float = 0.5,
    G0: Any = None,
    max_iter: float = 1000,
    tol: float = 1e-9,
    solver: str = "PGD",
    warmstart: bool = False,
    verbose: bool = False,
    log: bool = False,
    **kwargs: Any,
) -> Any:
    """`entropic_gromov_wasserstein` with the feature costs M."""
    pair = _solve(
        M,
        C1,
        C2,
        p,
        q,
        loss_fun,
        alpha,
        G0,
        max_iter,
        epsilon,
        solver,
        kwargs | {"verbose": verbose},
    )
    return plan_of(pair, {"err": [], "fgw_dist": pair.cost} if log else None)


def entropic_fused_gromov_wasserstein2(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any = None,
    q: Any = None,
    loss_fun: str = "square_loss",
    epsilon: float = 0.1,
    symmetric: bool | None = None,
    alpha: float = 0.5,
    G0: Any = None,
    max_iter: float = 1000,
    tol: float = 1e-9,
    solver: str = "PGD",
    warmstart: bool = False,
    verbose: bool = False,
    log: bool = False,
    **kwargs: Any,
) -> Any:
    """The cost of the plan of `entropic_fused_gromov_wasserstein`."""
    pair = _solve(
        M,
        C1,
        C2,
        p,
        q,
        loss_fun,
        alpha,
        G0,
        max_iter,
        epsilon,
        solver,
        kwargs | {"verbose": verbose},
    )
    return cost_of(pair, {"err": [], "fgw_dist": pair.cost} | pair.terms() if log else None)


def _solve(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any,
    q: Any,
    loss_fun: str,
    alpha: float,
    G0: Any,
    max_iter: float,
    epsilon: float,
    solver: str,
    options: dict[str, Any],
) -> SolvedPair:
    """With "PPA", `epsilon` only sets the length of a step, and the problem has no entropy."""
    if solver not in ("PGD", "PPA"):
        raise ValueError(f"solver must be 'PGD' or 'PPA', not {solver!r}")
    regularization = as_regularization(epsilon, "epsilon") if solver == "PGD" else 0
    return SolvedPair(
        M, C1, C2, p, q, loss_fun, alpha, G0, max_iter, 1, options, regularization=regularization
    )
