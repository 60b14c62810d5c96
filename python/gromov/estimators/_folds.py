"""Folds for cross-validation, in which no graph is tested by a model that has seen its copy."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov._base.convert import FloatArray
from gromov._graph.graph import Graph
from gromov.estimators._search import Positions, Split, typical_cost

# Of the typical distance. A copy that was turned and saved to four digits is nearer than this.
_COPY_DISTANCE = 1e-3


def groups_of(
    graphs: Sequence[Graph], costs: Iterable[FloatArray], q: float, names: Sequence[Any] = ()
) -> Positions:
    """A number for each graph. Those that none of the costs tell apart share one. So do those of
    one name other than None, and the models of one file, unless there is nothing else."""
    joined = np.ones((len(graphs), len(graphs)), dtype=bool)
    for cost in costs:
        joined &= cost <= _COPY_DISTANCE**q * typical_cost(cost)
    files = [graph._model_of for graph in graphs]
    for keys in (names, files if len(set(files)) > 1 else ()):
        first: dict[Any, int] = {}
        for k, key in enumerate(keys):
            if key is not None:
                joined[first.setdefault(key, k), k] = True
    links = scipy.sparse.csr_array(joined)
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1].astype(np.intp)


def stratified_splits(
    targets: NDArray[Any], folds: int, seed: int, groups: Positions | None = None
) -> list[Split]:
    """(train, test) for each fold, of which there are at most as many as groups.

    The groups, by default single graphs, are dealt out class by class, the largest first. Unlike
    StratifiedKFold, that works for classes with fewer groups than there are folds.
    """
    _, classes = np.unique(targets, return_inverse=True)
    members: dict[int, list[int]] = {}
    for k, group in enumerate(range(len(targets)) if groups is None else groups.tolist()):
        members.setdefault(group, []).append(k)
    listed, sizes = list(members.values()), np.bincount(classes)
    shuffled = [listed[k] for k in np.random.default_rng(seed).permutation(len(listed))]
    # A group of several classes goes with the rarest.
    dealt = [(min(classes[own], key=sizes.__getitem__), own) for own in shuffled]
    counts = np.zeros((min(folds, len(listed)), len(sizes)), dtype=int)
    fold_of = np.empty(len(targets), dtype=int)
    for kind, own in sorted(dealt, key=lambda item: (item[0], -len(item[1]))):
        fold_of[own] = fold = np.lexsort((counts.sum(axis=1), counts[:, kind]))[0]
        counts[fold, kind] += len(own)
    return [
        (np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(len(counts))
    ]


def inner_splits(
    targets: NDArray[Any], folds: int, seed: int, groups: Positions | None
) -> list[Split]:
    """For a choice that must be made anyhow: it parts the groups that keep a class in one fold."""
    splits = stratified_splits(targets, folds, seed, groups)
    if groups is None:
        return splits
    lacking = [np.setdiff1d(targets[test], targets[train]) for train, test in splits]
    is_shared = np.bincount(groups)[groups] > 1
    is_parted = is_shared & np.isin(targets, np.concatenate(lacking))
    if not is_parted.any():
        return splits
    parted = np.where(is_parted, groups.max() + is_parted.cumsum(), groups)
    return inner_splits(targets, folds, seed, parted)
