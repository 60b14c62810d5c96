"""What all estimators share: their graphs, and the matrices between them."""

import inspect
import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from gromov import _core
from gromov._graph.graph import Graph, native_graphs
from gromov._solve.alignment import aligned
from gromov._solve.choices import chosen
from gromov._solve.made_graphs import averaged_graph
from gromov._solve.options import Options
from gromov._solve.posed import natives, scaled
from gromov._solve.result import PairwiseResult
from gromov._tiled.pairwise import pairwise
from gromov._tiled.reuse import stored_options, stored_pairwise

Store = str | os.PathLike[str] | None


class Comparing(BaseEstimator):
    """An estimator that compares graphs under the options that `fit` settled."""

    _fitted_options: dict[str, Any]

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Makes attributes of the constructor's arguments, unchanged as scikit-learn demands."""
        self.__dict__.update((k, v) for k, v in arguments.items() if k not in ("self", "keywords"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An argument that is newer than the pickle gets the value under which it changes nothing:
        an option that of the formulas, and any other its default."""
        for name, parameter in inspect.signature(type(self)).parameters.items():
            if name not in state and parameter.default is not parameter.empty:
                setattr(self, name, getattr(Options, name, parameter.default))
        super().__setstate__(state)

    @property
    def options_(self) -> dict[str, Any]:
        """The keywords with which `pairwise` gives the model's costs, with each "auto" resolved."""
        return Options(**self._fitted_options).keywords(pairwise)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


def as_graphs(X: Iterable[Graph]) -> list[Graph]:
    if isinstance(X, Iterable):
        X = list(X)
    if not native_graphs(X, "X"):
        raise ValueError("X is empty")
    return list(X)


def settled_for_fit(
    options: Options, graphs: list[Graph], *, store: Store = None, averages: bool = False
) -> Options:
    """Options that later graphs cannot change. Without node data, `feature_metric` is ignored."""
    if stored := _options_in(store):
        options = options.continuing(stored)
    if options.feature_metric == "kl":
        raise ValueError("an estimator needs a symmetric cost, which feature_metric 'kl' is not")
    is_bare = all(g.features is None and g.labels is None for g in graphs)
    if options.alpha in (None, "auto") and is_bare:
        options = replace(options, alpha=1)
    return chosen(options, aligned(options, graphs), averages=averages)


def k_means(graphs: list[Graph], count: int, options: Options, **search: Any) -> tuple[Any, ...]:
    """The extension's result for aligned graphs, with its centroids as graphs in their unit."""
    centroids, *rest = _core.k_means(natives(options, graphs), count, options.native(), **search)
    return [scaled(averaged_graph(each, graphs), options, -1) for each in centroids], *rest


def compare(
    graphs: list[Graph], others: list[Graph] | None, store: Store, **keywords: Any
) -> PairwiseResult:
    """`pairwise` with stored options, and with a warning if it stopped early. Only the training
    matrices are stored."""
    keywords |= vars(Options.among(keywords))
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
    return {k: value for k, value in _options_in(store).items() if k in ("alpha", "feature_power")}


def _options_in(store: Store) -> dict[str, Any]:
    if not holds_one_matrix(store) or not (path := _as_path(store)).exists():
        return {}
    return stored_options(path)


def _as_path(store: Store) -> Path:
    if not isinstance(store, str | os.PathLike):
        raise TypeError(f"store must be a path, not {type(store).__name__}")
    return Path(store).expanduser()
