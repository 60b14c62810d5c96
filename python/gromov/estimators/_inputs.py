"""What all estimators share: their graphs, and the matrices between them."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from gromov._graph.graph import Graph, native_graphs
from gromov._solve.alignment import aligned
from gromov._solve.options import Options
from gromov._solve.result import PairwiseResult
from gromov._tiled.pairwise import pairwise
from gromov._tiled.reuse import stored_options, stored_pairwise

Store = str | os.PathLike[str] | None


def as_graphs(X: Iterable[Graph]) -> list[Graph]:
    if isinstance(X, Iterable):
        X = list(X)
    if not native_graphs(X, "X"):
        raise ValueError("X is empty")
    return list(X)


def settled_for_fit(options: Options, graphs: list[Graph]) -> Options:
    """Options that later graphs cannot change. Without node data, `feature_metric` is ignored."""
    if options.feature_metric == "kl":
        raise ValueError("an estimator needs a symmetric cost, which feature_metric 'kl' is not")
    if options.alpha is None and all(g.features is None and g.labels is None for g in graphs):
        options = replace(options, alpha=1)
    return options.settled(aligned(options, graphs))


def compare(
    graphs: list[Graph], others: list[Graph] | None, store: Store, **keywords: Any
) -> PairwiseResult:
    """`pairwise`, with a warning if it stopped early. Only the training matrices are stored."""
    if store is None or others is not None:
        result = pairwise(graphs, others, **keywords)
    else:
        result = stored_pairwise(_as_path(store), graphs, **keywords)
    if not result.converged.all():
        message = "a search stopped at max_iterations, so some costs may be too high"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return result


def holds_one_matrix(store: Store) -> bool:
    return store is not None and _as_path(store).suffix.lower() == ".zarr"


def stored_objective(store: Store) -> dict[str, float]:
    """`alpha` and `feature_power` if `store` is one existing matrix, else nothing."""
    if not holds_one_matrix(store) or not (path := _as_path(store)).exists():
        return {}
    options = stored_options(path)
    return {name: options[name] for name in ("alpha", "feature_power")}


def _as_path(store: Store) -> Path:
    if not isinstance(store, str | os.PathLike):
        raise TypeError(f"store must be a path, not {type(store).__name__}")
    return Path(store).expanduser()
