"""What the classifier and the regressor share: their matrices, and the search among them."""

import functools
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.validation import column_or_1d

from gromov._base.convert import FloatArray, as_floats, as_integer, as_number, as_seed
from gromov._base.progress import progress_callback
from gromov._graph.graph import Graph
from gromov._solve.options import Options
from gromov._solve.weisfeiler_lehman import weisfeiler_lehman
from gromov.estimators._folds import groups_of
from gromov.estimators._inputs import (
    Comparing,
    Store,
    as_graphs,
    compare,
    holds_one_matrix,
    settled_for_fit,
    stored_objective,
)
from gromov.estimators._search import (
    KERNELS,
    CostMatrices,
    Learner,
    Positions,
    Search,
    Setting,
    block,
    kernel_of,
)

Candidates = float | Iterable[float] | str

# What a molecule binds to often depends on groups wider than the preset's one bond around an atom.
_MOLECULE_ROUNDS = 2


class KernelModel(Comparing):
    """A model on exp(−γ · cost) or exp(−γ · distance), whose setting `fit` searches for."""

    alpha: Candidates
    feature_power: Candidates
    gamma: Candidates
    C: Candidates
    folds: int
    store: Store
    kernel: str
    scoring: Any

    def _fit_setting(
        self, graphs: list[Graph], learner: Learner, train: Positions
    ) -> tuple[FloatArray, Positions]:
        """Chooses and keeps the setting. Returns its kernel and the groups, both for `train`."""
        groups = np.zeros(len(graphs), dtype=np.intp)
        options, search, costs, groups[train] = self._prepared(graphs, train)
        setting, _ = search.best_setting(costs, learner.grouped(groups), train)
        self.alpha_, self.feature_power_, self.wl_rounds_ = setting.objective
        self.gamma_, self.C_, self.kernel_ = setting.gamma, setting.C, setting.kernel
        found = {"alpha": self.alpha_, "feature_power": self.feature_power_}
        self._fitted_options = options | found
        cost = block(costs(*setting.objective), train, train)
        return kernel_of(cost, setting, search.q), groups[train]

    def _kernel_to(self, X: Iterable[Graph], known: list[Graph]) -> FloatArray:
        kernel, rounds = getattr(self, "kernel_", "cost"), getattr(self, "wl_rounds_", 0)
        setting = Setting(self.alpha_, self.feature_power_, rounds, self.gamma_, self.C_, kernel)
        options = self._fitted_options
        cost = self._costs(as_graphs(X), known, options, *setting.objective)
        return kernel_of(cost, setting, options["q"])

    def _prepared(
        self, graphs: list[Graph], own: Positions, named: Iterable[Any] | None = None
    ) -> tuple[dict[str, Any], Search, CostMatrices, Positions]:
        """The options, the search, its matrices, and the group of each of `own` for the folds."""
        options = self._solver_options(graphs)
        search = replace(self._search(graphs, options), measured=own)
        costs = functools.cache(functools.partial(self._costs, graphs, None, options))
        matrices = (block(costs(*tried), own, own) for tried in search.objectives(costs))
        names = [None if _is_missing(name) else name for name in (() if named is None else named)]
        return (
            options,
            search,
            costs,
            groups_of([graphs[k] for k in own], matrices, search.q, names),
        )

    def _learner_arguments(self, penalties: tuple[float, ...]) -> dict[str, Any]:
        """`penalties` stands for "auto"."""
        if not (
            self.scoring is None or callable(self.scoring) or self.scoring in get_scorer_names()
        ):
            raise ValueError(
                f"scoring must be a scorer or one of sklearn.metrics.get_scorer_names(), not "
                f"{self.scoring!r}"
            )
        return {
            "scorer": get_scorer(self.scoring),
            "penalties": _as_positive_candidates(self.C, "C") or penalties,
            "folds": as_integer(self.folds, "folds", 2),
            "seed": as_seed(self.seed),
        }

    def _search(self, graphs: list[Graph], settled: dict[str, Any]) -> Search:
        stored = {name: (value,) for name, value in stored_objective(self.store).items()}
        alphas = self._alphas() or ((1.0,) if settled["alpha"] == 1 else None)
        powers = _as_positive_candidates(self.feature_power, "feature_power")
        uses_features = settled["feature_metric"] == "euclidean"
        powers = powers or stored.get("feature_power") or ((1.0, 2.0) if uses_features else (1.0,))
        if holds_one_matrix(self.store) and not len(alphas or ()) == len(powers) == 1:
            raise ValueError(
                f"{self.store} {'holds' if stored else 'does not exist, and can hold'} only one "
                "matrix; to search over alpha or feature_power, give a folder as the store"
            )
        if self.kernel not in (*KERNELS, "auto"):
            raise ValueError(f"kernel must be 'cost', 'distance' or 'auto', not {self.kernel!r}")
        is_free = alphas is None and settled["feature_metric"] == "hamming"
        return Search(
            alphas=alphas,
            feature_powers=powers,
            gammas=_as_positive_candidates(self.gamma, "gamma"),
            kernels=KERNELS if self.kernel == "auto" else (self.kernel,),
            wl_rounds=_MOLECULE_ROUNDS if is_free and all(map(_has_preset, graphs)) else 0,
            q=settled["q"],
        )

    def _alphas(self) -> tuple[float, ...] | None:
        """Those given, or else the store's."""
        stored = stored_objective(self.store)
        alphas = _as_candidates(self.alpha, "alpha") or ((stored["alpha"],) if stored else None)
        for alpha in alphas or ():
            if not 0 <= alpha <= 1:
                raise ValueError(f"alpha must be between 0 and 1, not {alpha}")
        return alphas

    def _solver_options(self, graphs: list[Graph]) -> dict[str, Any]:
        """Settled for the least alpha. `_costs` replaces `alpha` and `feature_power`."""
        alphas = self._alphas()
        searched = {"alpha": min(alphas) if alphas else "auto", "feature_power": None}
        # Only a store of `pairwise` brings weights for the columns of labels.
        searched["label_weights"] = "auto" if stored_objective(self.store) else None
        options = Options.among(vars(self) | searched)
        return settled_for_fit(options, graphs, store=self.store).stored()

    def _costs(
        self,
        graphs: list[Graph],
        others: list[Graph] | None,
        options: dict[str, Any],
        alpha: float,
        feature_power: float,
        wl_rounds: int,
    ) -> FloatArray:
        options = options | {"alpha": alpha, "feature_power": feature_power, "n_jobs": self.n_jobs}
        if wl_rounds:
            if others:  # The new labels would hide that the old ones cannot be compared.
                compare(graphs, others[:1], None, progress=False, **options)
                others = weisfeiler_lehman(others, wl_rounds)
            graphs = weisfeiler_lehman(graphs, wl_rounds)
        with progress_callback(self.progress, f"Comparing graphs at α = {alpha:.6g}") as report:
            return compare(graphs, others, self.store, progress=report or False, **options).cost


def as_training_set(
    X: Iterable[Graph], y: ArrayLike, sample_weight: ArrayLike | None, target: str
) -> tuple[list[Graph], NDArray[Any], FloatArray | None]:
    """`target` is what messages call an entry of y."""
    graphs, targets = as_graphs(X), column_or_1d(y, warn=True)
    if len(targets) != len(graphs):
        plural = "classes" if target == "class" else f"{target}s"
        raise ValueError(f"y has {len(targets)} {plural} for {len(graphs)} graphs")
    # Among text in a list, NumPy has turned NaN into "nan".
    for k, value in enumerate(np.asarray(y, dtype=object).ravel()):
        if _is_missing(value):
            raise ValueError(f"y[{k}] is missing, but every training graph needs a {target}")
    if sample_weight is None:
        return graphs, targets, None
    weights = as_floats(sample_weight, "sample_weight")
    if weights.shape != targets.shape:
        raise ValueError(f"sample_weight has the shape {weights.shape} for {len(graphs)} graphs")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise ValueError("sample_weight must be finite and not negative, and not all 0")
    return graphs, targets, weights


def weighted_positions(count: int, weights: FloatArray | None) -> Positions:
    return np.arange(count) if weights is None else np.flatnonzero(weights)


def _has_preset(graph: Graph) -> bool:
    return "preset" in graph._recipe_keywords


def _is_missing(target: Any) -> bool:
    """NaN and NaT differ from themselves, and comparing pandas' NA gives NA again."""
    is_itself = target == target
    return target is None or not isinstance(is_itself, bool | np.bool_) or not is_itself


def _as_candidates(value: Candidates, name: str) -> tuple[float, ...] | None:
    """None stands for "auto"."""
    if isinstance(value, str):
        if value != "auto":
            raise ValueError(f"{name} must be a number, several numbers or 'auto', not {value!r}")
        return None
    values = tuple(as_number(v, name) for v in (value if isinstance(value, Iterable) else [value]))
    if not values:
        raise ValueError(f"{name} is empty")
    return values


def _as_positive_candidates(value: Candidates, name: str) -> tuple[float, ...] | None:
    values = _as_candidates(value, name)
    for candidate in values or ():
        if not 0 < candidate < math.inf:
            raise ValueError(f"{name} must be positive and finite, not {candidate}")
    return values
