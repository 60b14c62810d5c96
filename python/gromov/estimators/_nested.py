"""Nested cross-validation: the accuracy of an SVM together with the search for its setting."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gromov._base.progress import progress_callback
from gromov.estimators._search import (
    CostMatrices,
    Search,
    Setting,
    count_hits,
    kernel,
    stratified_splits,
)


class Fold(NamedTuple):
    size: int
    accuracy: float
    setting: Setting


def nested_cross_validation(
    costs: CostMatrices,
    targets: NDArray[Any],
    search: Search,
    *,
    folds: int = 10,
    repeats: int = 1,
    progress: bool = False,
) -> list[Fold]:
    """Each fold's graphs are classified by a search and an SVM that saw only the other folds."""
    _, classes, sizes = np.unique(targets, return_inverse=True, return_counts=True)
    if np.sum(sizes >= 2) < 2:
        raise ValueError(
            "cross-validation needs two classes of at least two graphs each, but the "
            f"{len(targets)} graphs have {len(sizes)} class(es), {np.sum(sizes >= 2)} of that size"
        )
    splits = [
        split
        for repeat in range(repeats)
        for split in stratified_splits(classes, folds, search.seed + repeat)
    ]
    # The matrices come first, so that their progress bars end before the next one starts.
    for train, _ in splits:
        for objective in search.objectives(costs, train):
            costs(*objective)

    results: list[Fold] = []
    with progress_callback(progress, "Cross-validating") as report:
        for train, test in splits:
            if report:
                report(len(results), len(splits))
            setting = search.best_setting(costs, classes, train)
            gram = kernel(costs(setting.alpha, setting.feature_power), setting.gamma)
            [hits] = count_hits(gram, classes, (train, test), (setting.C,))
            results.append(Fold(len(test), hits / len(test), setting))
    return results
