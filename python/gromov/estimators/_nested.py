"""Nested cross-validation: a learner's predictions together with the search for its setting."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gromov._base.progress import progress_callback
from gromov.estimators._search import (
    CostMatrices,
    Learner,
    Positions,
    Search,
    Setting,
    Split,
    block,
    kernel_of,
)


class Fold(NamedTuple):
    test: Positions
    predictions: NDArray[Any]
    decisions: NDArray[Any] | None
    """A classifier's decision values."""
    setting: Setting
    inner_score: float


def nested_cross_validation(
    costs: CostMatrices,
    learner: Learner,
    search: Search,
    splits: Sequence[Split],
    *,
    progress: bool = False,
) -> list[Fold]:
    """Each fold's graphs are predicted by a search and a model that saw only the other folds."""
    # The matrices come first, so that their progress bars end before the next one starts.
    for objective in search.objectives(costs):
        costs(*objective)

    results: list[Fold] = []
    with progress_callback(progress, "Cross-validating") as report:
        for train, test in splits:
            if report:
                report(len(results), len(splits))
            setting, score = search.best_setting(costs, learner, train)
            cost = costs(*setting.objective)
            within, across = (
                kernel_of(block(cost, rows, train), setting, search.q) for rows in (train, test)
            )
            model = learner.among(train).fit(within, setting.C)
            decide = getattr(model, "decision_function", None)
            decisions = decide(across) if decide else None
            results.append(Fold(test, np.asarray(model.predict(across)), decisions, setting, score))
    return results
