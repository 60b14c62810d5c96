"""Cost matrices that are kept on disk, so that a long benchmark goes on where it was stopped."""

import io
import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import gromov
from gromov._base.atomic import atomic_path
from gromov._base.convert import FloatArray


class StoredMatrices:
    """From α and the feature power to a matrix, with the CPU time that it took to compute."""

    def __init__(self, compute: Callable[[float, float], FloatArray], prefix: Path) -> None:
        self.compute, self.prefix = compute, prefix
        self.costs: dict[tuple[float, float], FloatArray] = {}
        self.seconds = 0.0
        self.seconds_in_this_run = 0.0

    def __call__(self, alpha: float, power: float, wl_rounds: int) -> FloatArray:
        assert not wl_rounds
        if (alpha, power) not in self.costs:
            start = time.process_time()
            path = Path(f"{self.prefix}-{float(alpha)!r}-{power:g}.npz")
            if not path.exists():
                cost = self.compute(alpha, power)
                content = io.BytesIO()
                np.savez(content, cost=cost, seconds=time.process_time() - start)
                write_whole(path, content.getvalue())
            with np.load(path) as stored:
                self.costs[alpha, power] = stored["cost"]
                self.seconds += float(stored["seconds"])
            self.seconds_in_this_run += time.process_time() - start
        return self.costs[alpha, power]


def write_whole(path: Path, content: bytes) -> None:
    """A run that is stopped leaves no half-written file under the final name."""
    with atomic_path(path) as draft:
        draft.write_bytes(content)


def shared_amounts(kinds: np.ndarray, owners: np.ndarray, amounts: FloatArray) -> FloatArray:
    """For each two owners, the sum over the kinds of the lesser of their two total amounts."""
    codes = np.unique(kinds, return_inverse=True)[1].ravel()
    histograms = scipy.sparse.csr_array((amounts, (codes, owners)))
    shared = np.zeros((histograms.shape[1],) * 2)
    for start, stop in itertools.pairwise(histograms.indptr):
        holders, totals = histograms.indices[start:stop], histograms.data[start:stop]
        shared[np.ix_(holders, holders)] += np.minimum.outer(totals, totals)
    return shared


def costs_by_histograms(graphs: list[gromov.Graph]) -> FloatArray:
    """The costs at α = 0 between WL labels, checked against the solver on a sample.

    Each round's labels refine the last one's, so one plan is optimal for all rounds, and the cost
    is the sum of the total variations between the rounds' histograms.
    """
    owners = np.repeat(np.arange(len(graphs)), [len(graph) for graph in graphs])
    weights = np.concatenate([graph.weights for graph in graphs])
    rounds = np.vstack([np.reshape(np.asarray(g.labels), (len(g), -1)) for g in graphs]).T
    cost: Any = len(rounds) - sum(shared_amounts(labels, owners, weights) for labels in rounds)
    solved = gromov.pairwise(graphs[::20], alpha=0, feature_power=1).cost
    np.testing.assert_allclose(cost[::20, ::20], solved, rtol=0, atol=1e-12)
    return np.where(cost > 1e-12, cost, 0)
