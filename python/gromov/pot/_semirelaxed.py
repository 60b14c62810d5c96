"""Semi-relaxed Gromov-Wasserstein and its fused form with POT's interface."""

from typing import Any

from gromov.pot._conventions import mass_of
from gromov.pot._solved_pair import SolvedPair
from gromov.pot._variant_results import cost_of, plan_of


def semirelaxed_gromov_wasserstein(
    C1: Any,
    C2: Any,
    p: Any = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    log: bool = False,
    G0: Any = None,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    random_state: Any = 0,
    **kwargs: Any,
) -> Any:
    """The best plan with the row sums p and any column sums; with `log`, also a dictionary."""
    pair = _solve(None, C1, C2, p, loss_fun, 1, G0, max_iter, kwargs)
    return plan_of(pair, {"loss": [pair.cost], "srgw_dist": pair.cost} if log else None)


def semirelaxed_gromov_wasserstein2(
    C1: Any,
    C2: Any,
    p: Any = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    log: bool = False,
    G0: Any = None,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    random_state: Any = 0,
    **kwargs: Any,
) -> Any:
    """The cost of the plan of `semirelaxed_gromov_wasserstein`."""
    pair = _solve(None, C1, C2, p, loss_fun, 1, G0, max_iter, kwargs)
    return cost_of(pair, {"loss": [pair.cost], "srgw_dist": pair.cost} if log else None)


def semirelaxed_fused_gromov_wasserstein(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    alpha: float = 0.5,
    G0: Any = None,
    log: bool = False,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    random_state: Any = 0,
    **kwargs: Any,
) -> Any:
    """`semirelaxed_gromov_wasserstein` with the feature costs M."""
    pair = _solve(M, C1, C2, p, loss_fun, alpha, G0, max_iter, kwargs)
    return plan_of(pair, {"loss": [pair.cost], "srfgw_dist": pair.cost} if log else None)


def semirelaxed_fused_gromov_wasserstein2(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    alpha: float = 0.5,
    G0: Any = None,
    log: bool = False,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 1e-9,
    random_state: Any = 0,
    **kwargs: Any,
) -> Any:
    """The cost of the plan of `semirelaxed_fused_gromov_wasserstein`."""
    pair = _solve(M, C1, C2, p, loss_fun, alpha, G0, max_iter, kwargs)
    return cost_of(
        pair, {"loss": [pair.cost], "srfgw_dist": pair.cost} | pair.terms() if log else None
    )


def entropic_semirelaxed_gromov_wasserstein(
    C1: Any,
    C2: Any,
    p: Any = None,
    loss_fun: str = "square_loss",
    epsilon: float = 0.1,
    symmetric: bool | None = None,
    G0: Any = None,
    max_iter: float = 1e4,
    tol: float = 1e-9,
    log: bool = False,
    verbose: bool = False,
    random_state: Any = 0,
) -> Any:
    """`semirelaxed_gromov_wasserstein`: in POT, `epsilon` only sets the length of a step."""
    pair = _solve(None, C1, C2, p, loss_fun, 1, G0, max_iter, {"verbose": verbose})
    return plan_of(pair, {"err": [], "srgw_dist": pair.cost} if log else None)


def entropic_semirelaxed_gromov_wasserstein2(
    C1: Any,
    C2: Any,
    p: Any = None,
    loss_fun: str = "square_loss",
    epsilon: float = 0.1,
    symmetric: bool | None = None,
    G0: Any = None,
    max_iter: float = 1e4,
    tol: float = 1e-9,
    log: bool = False,
    verbose: bool = False,
    random_state: Any = 0,
    **kwargs: Any,
) -> Any:
    """The cost of the plan of `entropic_semirelaxed_gromov_wasserstein`."""
    pair = _solve(None, C1, C2, p, loss_fun, 1, G0, max_iter, kwargs | {"verbose": verbose})
    return cost_of(pair, {"err": [], "srgw_dist": pair.cost} if log else None)


def entropic_semirelaxed_fused_gromov_wasserstein(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    epsilon: float = 0.1,
    alpha: float = 0.5,
    G0: Any = None,
    max_iter: float = 1e4,
    tol: float = 1e-9,
    log: bool = False,
    verbose: bool = False,
    random_state: Any = 0,
) -> Any:
    """`entropic_semirelaxed_gromov_wasserstein` with the feature costs M."""
    pair = _solve(M, C1, C2, p, loss_fun, alpha, G0, max_iter, {"verbose": verbose})
    return plan_of(pair, {"err": [], "srfgw_dist": pair.cost} | pair.terms() if log else None)


def entropic_semirelaxed_fused_gromov_wasserstein2(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    epsilon: float = 0.1,
    alpha: float = 0.5,
    G0: Any = None,
    max_iter: float = 1e4,
    tol: float = 1e-9,
    log: bool = False,
    verbose: bool = False,
    random_state: Any = 0,
) -> Any:
    """The cost of the plan of `entropic_semirelaxed_fused_gromov_wasserstein`."""
    pair = _solve(M, C1, C2, p, loss_fun, alpha, G0, max_iter, {"verbose": verbose})
    return cost_of(pair, {"err": [], "srfgw_dist": pair.cost} | pair.terms() if log else None)


def _solve(
    M: Any,
    C1: Any,
    C2: Any,
    p: Any,
    loss_fun: str,
    alpha: float,
    G0: Any,
    max_iter: float,
    options: dict[str, Any],
) -> SolvedPair:
    if isinstance(G0, str):
        if G0 != "product":
            raise ValueError(
                f"G0 = {G0!r} is not supported: give a plan, or effort='balanced' for more starts"
            )
        G0 = None
    return SolvedPair(
        M,
        C1,
        C2,
        p,
        None,
        loss_fun,
        alpha,
        G0,
        max_iter,
        1,
        options,
        scale=mass_of(p, "p"),
        semirelaxed=True,
    )
