"""GraphRegressor on ESOL and GraphSVC on BACE, beside fingerprints and a WL kernel.

All models have the same 5 outer folds for each seed, and choose their settings in 5 inner ones. The
baselines are kernel models and a forest on Morgan counts, and the Weisfeiler-Lehman kernel.
Cost matrices are kept in build/molecule-models.
"""

import csv
import itertools
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_extraction import DictVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

import gromov
from benchmarks._matrices import shared_amounts
from benchmarks._measure import DATA, ROOT, Rows, print_table
from gromov._base.convert import FloatArray
from gromov.estimators._folds import stratified_splits
from gromov.estimators._kernel_model import KernelModel
from gromov.estimators._libsvm import without_libsvm_advice
from gromov.estimators._nested import nested_cross_validation
from gromov.estimators._search import Split, block

FOLDS = 5
SEEDS = 3
STORE = ROOT / "build" / "molecule-models"


class Task:
    """A dataset with its outer folds, which all models share."""

    def __init__(self, name: str, target: str, has_classes: bool) -> None:
        path = DATA / "molecules" / f"{name}.csv"
        self.has_classes = has_classes
        self.graphs = gromov.read(path, preset="chemistry", target=target)
        self.targets = np.asarray(self.graphs.targets)
        with path.open(encoding="utf-8") as file:
            self.smiles = [row["smiles"].strip() for row in csv.DictReader(file)]
        self.splits = [s for seed in range(SEEDS) for s in self.splits_of(self.targets, seed)]

    def splits_of(self, targets: Any, seed: int) -> list[Split]:
        return stratified_splits(targets if self.has_classes else 0 * targets, FOLDS, seed)

    def score(self, targets: Any, values: FloatArray) -> float:
        """The AUC, or minus the mean squared error."""
        if self.has_classes:
            return float(roc_auc_score(targets, values))
        return -float(np.mean((targets - values) ** 2))

    def by_seed(self, values: Sequence[Any]) -> FloatArray:
        pairs = zip(self.splits, values, strict=True)
        scores = [self.score(self.targets[test], own) for (_, test), own in pairs]
        means = np.reshape(scores, (SEEDS, FOLDS)).mean(axis=1)
        return means if self.has_classes else np.sqrt(-means)

    def by_gromov(self, **options: Any) -> list[Any]:
        estimator = gromov.GraphSVC if self.has_classes else gromov.GraphRegressor
        model: KernelModel = estimator(store=STORE, **options)
        graphs, learner = model._learner(self.graphs, self.targets, None)
        _, search, costs, copies = model._prepared(graphs, np.arange(len(graphs)), None)
        with without_libsvm_advice():
            folds = nested_cross_validation(costs, learner.grouped(copies), search, self.splits)
        return [fold.decisions if self.has_classes else fold.predictions for fold in folds]

    def by_kernels(self, grams: Sequence[FloatArray]) -> list[FloatArray]:
        """The inner folds choose the kernel and the penalty, by the score that is reported."""
        penalties = (0.3, 1, 3, 10, 100) if self.has_classes else (1e-3, 1e-2, 1e-1, 1)
        values = []
        for train, test in self.splits:
            inner = [(train[a], train[b]) for a, b in self.splits_of(self.targets[train], 0)]

            def inner_score(setting: tuple[FloatArray, float], inner: Any = inner) -> float:
                return sum(self.score(self.targets[s[1]], self.fitted(*setting, s)) for s in inner)

            best = max(itertools.product(grams, penalties), key=inner_score)
            values.append(self.fitted(*best, (train, test)))
        return values

    def fitted(self, gram: FloatArray, penalty: float, split: Split) -> FloatArray:
        train, test = split
        within, across = block(gram, train, train), block(gram, test, train)
        known = self.targets[train]
        if self.has_classes:
            return SVC(kernel="precomputed", C=penalty).fit(within, known).decision_function(across)
        ridge = KernelRidge(kernel="precomputed", alpha=penalty).fit(within, known - known.mean())
        return ridge.predict(across) + known.mean()

    def by_forest(self, counts: csr_array) -> list[FloatArray]:
        rows, values = counts.toarray(), []
        for train, test in self.splits:
            kind = RandomForestClassifier if self.has_classes else RandomForestRegressor
            forest = kind(300, max_features="sqrt" if self.has_classes else 0.1, random_state=0)
            forest.fit(rows[train], self.targets[train])
            predict = forest.predict_proba if self.has_classes else forest.predict
            values.append(predict(rows[test]).reshape(len(test), -1)[:, -1])
        return values


def morgan_counts(smiles: Sequence[str]) -> csr_array:
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    molecules = map(Chem.MolFromSmiles, smiles)
    counts = [generator.GetSparseCountFingerprint(m).GetNonzeroElements() for m in molecules]
    return csr_array(DictVectorizer().fit_transform(counts))


def morgan_kernels(counts: csr_array) -> Iterator[FloatArray]:
    """Tanimoto's for counts, and exponentials of the city-block distance."""
    entries = counts.tocoo()
    shared = shared_amounts(entries.col, entries.row, entries.data)
    union = np.add.outer(shared.diagonal(), shared.diagonal()) - shared
    yield shared / union
    distance = (union - shared) / np.median(union - shared)
    yield from (np.exp(-gamma * distance) for gamma in (0.1, 0.3, 1))


def wl_kernels(graphs: Sequence[gromov.Graph]) -> Iterator[FloatArray]:
    """The subtree kernel of 1 to 3 rounds, plain and normalised, from the preset's atom labels."""
    plain = [graph._replace(labels=np.asarray(graph.labels)[:, :7]) for graph in graphs]
    owners = np.repeat(np.arange(len(graphs)), [len(graph) for graph in graphs])
    colours = np.vstack([np.asarray(g.labels) for g in gromov.weisfeiler_lehman(plain, 3)])
    gram = np.zeros((len(graphs),) * 2)
    for rounds, column in enumerate(colours.T):
        codes = np.unique(column, return_inverse=True)[1]
        counts = csr_array((np.ones(len(codes)), (owners, codes)))
        gram = gram + (counts @ counts.T).toarray()
        if rounds > 0:
            yield gram / np.median(gram.diagonal())
            yield gram / np.sqrt(np.outer(gram.diagonal(), gram.diagonal()))


def rows(task: Task) -> Rows:
    def row(name: str, values: Sequence[Any]) -> list[str]:
        scores = task.by_seed(values)
        worst = scores.min() if task.has_classes else scores.max()
        return [name, f"{scores.mean():.3f}", f"{worst:.3f}"]

    counts = morgan_counts(task.smiles)
    yield row(f"`Graph{'SVC' if task.has_classes else 'Regressor'}()`", task.by_gromov())
    if task.has_classes:
        tuned = task.by_gromov(kernel="auto", scoring="roc_auc")
        yield row('`GraphSVC(kernel="auto", scoring="roc_auc")`', tuned)
    yield row("Morgan counts, kernels", task.by_kernels([*morgan_kernels(counts)]))
    yield row("Morgan counts, random forest", task.by_forest(counts))
    yield row("WL kernel", task.by_kernels([*wl_kernels(task.graphs)]))


def main() -> None:
    warnings.filterwarnings("ignore", "kept only the largest fragment")
    STORE.mkdir(parents=True, exist_ok=True)
    esol = Task("esol", "measured log solubility in mols per litre", has_classes=False)
    print_table(["solubility (ESOL)", "RMSE", "worst seed"], rows(esol))
    print_table(["inhibition (BACE)", "AUC", "worst seed"], rows(Task("bace", "Class", True)))


if __name__ == "__main__":
    main()
