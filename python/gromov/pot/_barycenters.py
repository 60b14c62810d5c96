"""Barycenters with POT's interface."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gromov._base.convert import FloatArray, as_integer, as_rows, as_weights
from gromov._graph.graph import Graph
from gromov._solve.barycenter import barycenter
from gromov.pot._conventions import (
    as_generator,
    as_limit,
    as_loss,
    float_type,
    require_numpy,
    require_unit_mass,
    solver_effort,
)
from gromov.pot.utils import UndefinedParameter, dist, unif


def gromov_barycenters(
    N: int,
    Cs: Any,
    ps: Any = None,
    p: Any = None,
    lambdas: Any = None,
    loss_fun: str = "square_loss",
    symmetric: bool = True,
    armijo: bool = False,
    max_iter: float = 1000,
    tol: float = 1e-9,
    stop_criterion: str = "barycenter",
    warmstartT: bool = False,
    verbose: bool = False,
    log: bool = False,
    init_C: Any = None,
    random_state: Any = None,
    **kwargs: Any,
) -> Any:
    """The N × N structure of the barycenter of the structures Cs; with `log`, also a dictionary."""
    require_numpy(init_C=init_C)
    options = _options(loss_fun, max_iter, tol, stop_criterion, random_state, kwargs)
    options["init"] = None if init_C is None else Graph(init_C, name="init_C")
    found = _average(N, None, Cs, ps, p, lambdas, 1, verbose, options)
    record = {"err": found.falls, "T": found.plans, "p": found.weights}
    if stop_criterion == "loss":
        record["loss"] = found.losses
    return (found.structure, record) if log else found.structure


def fgw_barycenters(
    N: int,
    Ys: Any,
    Cs: Any,
    ps: Any = None,
    lambdas: Any = None,
    alpha: float = 0.5,
    fixed_structure: bool = False,
    fixed_features: bool = False,
    p: Any = None,
    loss_fun: str = "square_loss",
    armijo: bool = False,
    symmetric: bool = True,
    max_iter: float = 100,
    tol: float = 1e-9,
    stop_criterion: str = "barycenter",
    warmstartT: bool = False,
    verbose: bool = False,
    log: bool = False,
    init_C: Any = None,
    init_X: Any = None,
    random_state: Any = None,
    **kwargs: Any,
) -> Any:
    """The features and the structure of the barycenter of graphs with features Ys and structures
    Cs; with `log`, also a dictionary.
    """
    options = _options(loss_fun, max_iter, tol, stop_criterion, random_state, kwargs)
    options |= _start(init_C, init_X, fixed_structure, fixed_features, alpha)
    found = _average(N, Ys, Cs, ps, p, lambdas, alpha, verbose, options)
    X = as_rows(init_X, "init_X") if fixed_features else found.features
    if X is None:  # At α = 1 the features have no part in the cost, and only follow the plans.
        sums = [plan @ as_rows(Y, "Ys") for plan, Y in zip(found.plans, Ys, strict=True)]
        X = np.average(sums, 0, lambdas) / np.where(found.weights > 0, found.weights, 1)[:, None]
    X = X.astype(found.structure.dtype)
    if not log:
        return X, found.structure
    record: dict[str, Any] = (
        {"loss": found.losses, "err_rel_loss": found.falls}
        if stop_criterion == "loss"
        else {"err_feature": found.falls, "err_structure": found.falls, "Ts_iter": [found.plans]}
    )
    record |= {"T": found.plans, "p": found.weights, "Ms": [dist(X, as_rows(Y, "Ys")) for Y in Ys]}
    return X, found.structure, record


@dataclass(frozen=True)
class _Average:
    structure: Any
    features: FloatArray | None
    weights: Any
    plans: list[Any]
    losses: list[float]
    falls: list[float]


def _options(
    loss_fun: str,
    max_iter: float,
    tol: float,
    stop_criterion: str,
    random_state: Any,
    others: dict[str, Any],
) -> dict[str, Any]:
    if as_loss(loss_fun) != "power":
        raise ValueError(
            f"loss_fun={loss_fun!r} is not supported for barycenters, only 'square_loss'; "
            "POT's own function has it"
        )
    if stop_criterion not in ("barycenter", "loss"):
        raise ValueError(f"stop_criterion must be 'barycenter' or 'loss', not {stop_criterion!r}")
    source: Any = np.random if random_state is None else as_generator(random_state, "random_state")
    return {
        "effort": solver_effort(others),
        "max_rounds": as_limit(max_iter, "max_iter"),
        "tolerance": tol,
        "seed": source.randint(2**31),
    }


def _start(
    init_C: Any, init_X: Any, fixed_structure: bool, fixed_features: bool, alpha: float
) -> dict[str, Any]:
    require_numpy(init_C=init_C, init_X=init_X)
    if fixed_structure and fixed_features:
        raise ValueError("fixed_structure and fixed_features together leave nothing to average")
    if fixed_structure and init_C is None:
        raise UndefinedParameter("fixed_structure needs init_C")
    if fixed_features and init_X is None:
        raise UndefinedParameter("fixed_features needs init_X")
    if init_C is None and (init_X is None or alpha == 1):
        return {}
    # A structure of zeros leaves the first plans to the features.
    structure = np.zeros((len(init_X), len(init_X))) if init_C is None else init_C
    fixed = "structure" if fixed_structure else "features" if fixed_features and alpha < 1 else None
    return {"init": Graph(structure, features=init_X, name="init_C, init_X"), "fixed": fixed}


def _average(
    N: int,
    Ys: Any,
    Cs: Any,
    ps: Any,
    p: Any,
    lambdas: Any,
    alpha: float,
    verbose: bool,
    options: dict[str, Any],
) -> _Average:
    require_numpy(p=p, lambdas=lambdas)
    graphs = _graphs(Ys, Cs, ps)
    dtype = float_type(Cs[0])
    weights = unif(as_integer(N, "N", 1)) if p is None else as_weights(p, "p")
    require_unit_mass(p, "p")
    result = barycenter(
        graphs, N, alpha=alpha, graph_weights=lambdas, weights=weights, method="dense", **options
    )
    history = result.history * len(graphs)  # POT sums over the graphs.
    falls = 1 - history[1:] / history[:-1]
    if verbose:
        print(f"loss {history[-1]:.6e} after {len(falls)} iterations")
    return _Average(
        structure=result.graph.structure.astype(dtype),
        features=result.graph.features,
        weights=weights.astype(dtype),
        plans=[plan.toarray().astype(dtype) for plan in result.plans],
        losses=history.tolist(),
        falls=falls.tolist() or [0.0],
    )


def _graphs(Ys: Any, Cs: Any, ps: Any) -> list[Graph]:
    if len(Cs) == 0:
        raise ValueError("Cs is empty")
    for name, values in (("Ys", Ys), ("ps", ps)):
        if values is not None and len(values) != len(Cs):
            raise ValueError(f"{name} has {len(values)} entries, but Cs has {len(Cs)}")
    graphs = []
    for k, structure in enumerate(Cs):
        features, weights = (None if values is None else values[k] for values in (Ys, ps))
        require_numpy(**{f"Cs[{k}]": structure, f"Ys[{k}]": features, f"ps[{k}]": weights})
        graphs.append(Graph(structure, features=features, weights=weights, name=f"Cs[{k}]"))
        require_unit_mass(weights, f"ps[{k}]")
    return graphs
