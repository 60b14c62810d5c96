"""Gromov-Wasserstein and its fused form with POT's interface."""

from typing import Any

from gromov.pot._solved_pair import SolvedPair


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
) -> Any:
    """The plan between structures C1 and C2 with weights p and q; with `log`, also a dictionary."""
    pair = SolvedPair(None, C1, C2, p, q, loss_fun, 1, G0, max_iter, tol_rel, kwargs)
    return (pair.plan(), pair.log("gw_dist")) if log else pair.plan()


def gromov_wasserstein2(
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
) -> Any:
    """The cost of the plan of `gromov_wasserstein`; with `log`, also a dictionary."""
    pair = SolvedPair(None, C1, C2, p, q, loss_fun, 1, G0, max_iter, tol_rel, kwargs)
    return (pair.cost, pair.log("gw_dist") | {"T": pair.plan()}) if log else pair.cost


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
) -> Any:
    """`gromov_wasserstein`, with the feature costs M weighed by 1 − α and the structure by α."""
    pair = SolvedPair(M, C1, C2, p, q, loss_fun, alpha, G0, max_iter, tol_rel, kwargs)
    return (pair.plan(), pair.log("fgw_dist")) if log else pair.plan()


def fused_gromov_wasserstein2(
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
) -> Any:
    """The cost of the plan of `fused_gromov_wasserstein`; with `log`, also a dictionary."""
    pair = SolvedPair(M, C1, C2, p, q, loss_fun, alpha, G0, max_iter, tol_rel, kwargs)
    if not log:
        return pair.cost
    return pair.cost, pair.log("fgw_dist") | {"T": pair.plan()} | pair.terms()
