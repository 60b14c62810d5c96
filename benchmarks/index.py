"""Queries to an Index of molecules, against the full row of `pairwise`."""

import csv
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rdkit import Chem, RDConfig

import gromov
from benchmarks._measure import FORMULA, Rows, duration, print_table, resident_bytes, speed_columns
from gromov import Graph

QUERIES = 30
NEIGHBOURS = 5
LARGE = 100_000
SUBSTITUENTS = ("C", "N", "O", "F", "Cl")


def shipped_smiles() -> list[str]:
    """The 10,000 screening compounds in RDKit's wheel, shuffled."""
    path = Path(RDConfig.RDDataDir) / "Pains" / "test_data" / "wehi_mols.csv"
    with path.open(encoding="utf-8") as file:
        smiles = [row[0] for row in csv.reader(file)]
    return [smiles[k] for k in np.random.default_rng(0).permutation(len(smiles))]


def analogues(smiles: Sequence[str]) -> Iterator[str]:
    """Without end: each molecule in turn, with a random hydrogen on a carbon replaced."""
    rng = np.random.default_rng(0)
    while True:
        for text in smiles:
            molecule = Chem.RWMol(Chem.MolFromSmiles(text))
            if free := molecule.GetSubstructMatches(Chem.MolFromSmarts("[#6;!H0;h]")):
                added = molecule.AddAtom(Chem.Atom(str(rng.choice(SUBSTITUENTS))))
                molecule.AddBond(free[rng.integers(len(free))][0], added, Chem.BondType.SINGLE)
                yield Chem.MolToSmiles(molecule)


def each(ask: Callable[[Any], Any], queries: Sequence[Any]) -> tuple[float, list[Any]]:
    start = time.perf_counter()
    answers = [*map(ask, queries)]
    return time.perf_counter() - start, answers


def against_rows(library: Sequence[Graph], queries: Sequence[Graph]) -> Rows:
    for alpha in (0.5, 0.05):
        index = gromov.Index(library, alpha=alpha, label_weights=None, n_jobs=1)
        row = partial(gromov.pairwise, others=library, alpha=alpha, label_weights=None, n_jobs=1)
        row_seconds, seconds, solves, same = 0.0, np.zeros(len(queries)), 0, True
        for k, query in enumerate(queries):
            own, [full] = each(row, [[query]])
            seconds[k], [found] = each(partial(index.nearest, k=NEIGHBOURS), [query])
            row_seconds, solves = row_seconds + own, solves + found.solves
            same &= np.array_equal(np.sort(full.cost[0])[:NEIGHBOURS], found.cost[0])
        yield [
            f"α = {alpha}",
            *speed_columns(row_seconds, seconds.sum(), len(queries)),
            duration(seconds.max()),
            f"{solves / len(queries) / len(library):.2%}",
            "yes" if same else "no",
        ]


def at_scale(smiles: Sequence[str], queries: Sequence[Graph]) -> Rows:
    more = analogues(smiles)
    texts = [*smiles, *(next(more) for _ in range(LARGE - len(smiles)))]
    before = resident_bytes()
    parsing, library = each(Graph.from_smiles, texts)
    with_graphs = resident_bytes()
    building, [index] = each(
        partial(gromov.Index, **FORMULA, label_weights=None, n_jobs=1), [library]
    )
    sizes = (with_graphs - before, resident_bytes() - with_graphs)
    one, _ = each(partial(index.nearest, k=NEIGHBOURS), queries)
    index._n_jobs = 2
    two, _ = each(partial(index.nearest, k=NEIGHBOURS), queries)
    yield [
        f"{len(index):,}",
        f"{duration(parsing)}, {sizes[0] / 2**20:.0f} MiB",
        f"{duration(building)}, {sizes[1] / 2**20:.0f} MiB",
        *speed_columns(one, two, len(queries)),
    ]


def main() -> None:
    warnings.filterwarnings("ignore", "kept only the largest fragment")
    smiles = shipped_smiles()
    queries, smiles = [*map(Graph.from_smiles, smiles[:QUERIES])], smiles[QUERIES:]
    header = ["molecules", "parsing", "indexing", "a query", "on two threads", "speed-up"]
    print_table(header, at_scale(smiles, queries))
    header = ["a query", "full row", "`Index`", "speed-up", "slowest", "solved", "same costs"]
    print_table(header, against_rows([*map(Graph.from_smiles, smiles)], queries))


if __name__ == "__main__":
    main()
