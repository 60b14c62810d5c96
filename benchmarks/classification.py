"""Accuracy on the eleven benchmarks of the FGW paper, beside the published figures.

A full run takes about 20 minutes of CPU time. Finished matrices and rows are kept in --cache, so a
run that was stopped goes on where it was. Delete that folder to measure again.
"""

import argparse
import hashlib
import io
import itertools
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse

import gromov
from benchmarks._measure import DATA, ROOT, Rows, print_table
from gromov._base.atomic import atomic_path
from gromov._base.convert import FloatArray
from gromov.estimators._nested import nested_cross_validation
from gromov.estimators._search import CostMatrices, Search

CACHE_VERSION = 1


@dataclass(frozen=True)
class Row:
    dataset: str
    nodes: str
    published: float
    deviation: float
    search: Search = field(default_factory=Search)
    repeats: int = 1
    by_histograms: bool = False

    def read(self) -> tuple[list[gromov.Graph], np.ndarray]:
        dataset = gromov.read(DATA / "tu" / f"{self.dataset}.zip")
        graphs = list(dataset)
        if self.nodes.startswith("WL"):
            graphs = gromov.weisfeiler_lehman(graphs, int(self.nodes.removeprefix("WL")))
        return graphs, np.asarray(dataset.targets)

    def costs(
        self, graphs: list[gromov.Graph], n_jobs: int, alpha: float, power: float
    ) -> FloatArray:
        if self.by_histograms:
            return costs_by_histograms(graphs)
        return gromov.pairwise(
            graphs, alpha=alpha, feature_power=power, effort="fast", n_jobs=n_jobs
        ).cost


# The dearer a dataset's matrices, the fewer it gets. SYNTHETIC is the exception: it got the
# default grid after it scored 74% with the balancing α alone.
# The published protocol does not record whether attribute distances were squared.
ATTRIBUTES = Search(feature_powers=(1.0, 2.0))
THREE_ALPHAS = replace(ATTRIBUTES, structure_ratios=(1,))
STRUCTURE_ONLY = Search(alphas=(1.0,))
# A single α gives the two terms about the same median on 50 random graphs.
PROTEINS = Search(alphas=(10 / 11,))
NCI1 = Search(alphas=(1 / 101,), gamma_factors=(1, 3, 10), Cs=(1.0, 10.0), folds=3)
NCI1_WL = replace(NCI1, alphas=(0.0,))

# The published figures are from T. Vayer's talk of 8 March 2019, slide 31. Quick rows come first.
ROWS = [
    Row("MUTAG", "labels", 83.26, 10.30, repeats=2),
    Row("MUTAG", "WL 2", 86.42, 7.81, repeats=2),
    Row("MUTAG", "WL 4", 88.42, 5.67, repeats=2),
    Row("PTC_MR", "labels", 55.71, 6.74, repeats=2),
    Row("PTC_MR", "WL 2", 63.20, 7.68, repeats=2),
    Row("PTC_MR", "WL 4", 65.31, 7.90, repeats=2),
    Row("Cuneiform", "attributes", 76.67, 7.04, ATTRIBUTES),
    Row("IMDB-BINARY", "none", 63.80, 3.49, STRUCTURE_ONLY),
    Row("IMDB-MULTI", "none", 48.00, 3.22, STRUCTURE_ONLY),
    Row("BZR", "attributes", 85.12, 4.15, THREE_ALPHAS),
    Row("SYNTHETIC", "attributes", 100.00, 0.00),
    Row("COX2", "attributes", 77.23, 4.86, THREE_ALPHAS),
    Row("ENZYMES", "attributes", 71.00, 6.76, THREE_ALPHAS),
    Row("PROTEINS_full", "attributes", 74.55, 2.74, PROTEINS),
    Row("NCI1", "WL 2", 85.82, 1.16, NCI1_WL, by_histograms=True),
    Row("NCI1", "WL 4", 86.42, 1.63, NCI1_WL, by_histograms=True),
    Row("NCI1", "labels", 72.82, 1.46, NCI1),
]


def costs_by_histograms(graphs: list[gromov.Graph]) -> FloatArray:
    """The costs at α = 0 between WL labels, checked against the solver on a sample.

    Each round's labels refine the last one's, so one plan is optimal for all rounds, and the cost
    is the sum of the total variations between the rounds' histograms.
    """
    owners = np.repeat(np.arange(len(graphs)), [len(graph) for graph in graphs])
    weights = np.concatenate([graph.weights for graph in graphs])
    rounds = np.vstack([np.asarray(graph.labels) for graph in graphs]).T
    cost = np.full((len(graphs), len(graphs)), float(len(rounds)))
    for labels in rounds:
        codes = np.unique(labels, return_inverse=True)[1]
        histograms = scipy.sparse.csr_array((weights, (codes, owners)))
        for start, stop in itertools.pairwise(histograms.indptr):
            holders, masses = histograms.indices[start:stop], histograms.data[start:stop]
            cost[np.ix_(holders, holders)] -= np.minimum.outer(masses, masses)
    solved = gromov.pairwise(graphs[::20], alpha=0, feature_power=1).cost
    np.testing.assert_allclose(cost[::20, ::20], solved, rtol=0, atol=1e-12)
    return np.where(cost > 1e-12, cost, 0)


class StoredMatrices:
    """A row's cost matrices, each with the CPU time that it took when it was computed."""

    def __init__(self, compute: CostMatrices, prefix: Path) -> None:
        self.compute, self.prefix = compute, prefix
        self.costs: dict[tuple[float, float], FloatArray] = {}
        self.seconds = 0.0
        self.seconds_in_this_run = 0.0

    def __call__(self, alpha: float, power: float) -> FloatArray:
        if (alpha, power) not in self.costs:
            start = time.process_time()
            path = Path(f"{self.prefix}-{alpha!r}-{power:g}.npz")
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


@dataclass(frozen=True)
class Measurement:
    accuracies: list[float]
    settings: list[list[float]]
    matrices: int
    matrix_seconds: float
    svm_seconds: float


def measure(row: Row, cache: Path, n_jobs: int) -> Measurement:
    prefix = cache / f"v{CACHE_VERSION}-{row.dataset}-{row.nodes.replace(' ', '')}"
    protocol = hashlib.sha256(repr((row.search, row.repeats)).encode()).hexdigest()[:12]
    path = Path(f"{prefix}-{protocol}.json")
    if not path.exists():
        graphs, targets = row.read()
        costs = StoredMatrices(partial(row.costs, graphs, n_jobs), prefix)
        start = time.process_time()
        search = replace(row.search, n_jobs=n_jobs)
        folds = nested_cross_validation(costs, targets, search, repeats=row.repeats)
        measurement = Measurement(
            accuracies=[100 * fold.accuracy for fold in folds],
            settings=[list(fold.setting) for fold in folds],
            matrices=len(costs.costs),
            matrix_seconds=costs.seconds,
            svm_seconds=time.process_time() - start - costs.seconds_in_this_run,
        )
        write_whole(path, json.dumps(vars(measurement)).encode())
    return Measurement(**json.loads(path.read_text()))


def write_whole(path: Path, content: bytes) -> None:
    """A run that is stopped leaves no half-written file under the final name."""
    with atomic_path(path) as draft:
        draft.write_bytes(content)


def table(rows: Sequence[Row], cache: Path, n_jobs: int) -> Rows:
    means = []
    for row in rows:
        found = measure(row, cache, n_jobs)
        mean = float(np.mean(found.accuracies))
        means.append((mean, row.published))
        yield [
            row.dataset,
            row.nodes,
            f"{mean:.2f} ± {np.std(found.accuracies):.2f}",
            f"{row.published:.2f} ± {row.deviation:.2f}",
            f"{mean - row.published:+.2f}",
            f"{found.matrices}",
            f"{found.matrix_seconds:.0f}",
            f"{found.svm_seconds:.0f}",
        ]
    ours, published = np.mean(means, axis=0)
    yield ["mean", "", f"{ours:.2f}", f"{published:.2f}", f"{ours - published:+.2f}", "", "", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", help="by default, all")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "classification")
    parser.add_argument("--n-jobs", type=int, default=-1)
    arguments = parser.parse_args()
    known = sorted({row.dataset for row in ROWS})
    if unknown := set(arguments.datasets) - set(known):
        parser.error(f"{', '.join(sorted(unknown))}: the datasets are {', '.join(known)}")
    arguments.cache.mkdir(parents=True, exist_ok=True)
    rows = [row for row in ROWS if row.dataset in (arguments.datasets or known)]
    accuracies = ["gromov", "published", "difference"]
    print_table(
        ["dataset", "nodes", *accuracies, "matrices", "CPU s, matrices", "CPU s, SVMs"],
        table(rows, arguments.cache, arguments.n_jobs),
    )


if __name__ == "__main__":
    main()
