"""`align` on two assays of cells, with no option named, against SCOT's protocol on POT."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import ot
import scipy.sparse

import gromov
from benchmarks._cells import Cells, foscttm, snare_seq
from benchmarks._measure import DATA, Rows, duration, peak_bytes, print_table
from gromov._base.convert import FloatArray

SEEDS = range(3)
SCOT_STEPS = 12


class Case(NamedTuple):
    name: str
    score: Callable[[FloatArray, Cells, Cells], float]
    runs: list[tuple[Cells, Cells]]


def unit(cells: Cells) -> Cells:
    lengths = np.linalg.norm(cells.points, axis=1, keepdims=True)
    return Cells(cells.points / np.where(lengths > 0, lengths, 1), cells.types)


def closer(plan: FloatArray, _: Cells, b: Cells) -> float:
    return foscttm(plan + 1e-300, unit(b))


def types_right(plan: FloatArray, a: Cells, b: Cells) -> float:
    return float(np.mean(gromov.transfer(plan, b.types.astype(str)) == a.types.astype(str)))


def generated(size: int, seed: int) -> tuple[Cells, Cells]:
    """Six populations of unequal shares, seen through two random maps that are not linear."""
    rng = np.random.default_rng(seed)
    centres, shares = rng.normal(size=(6, 6)), rng.dirichlet(np.full(6, 3))

    def assay(count: int, width: int) -> Cells:
        types = rng.choice(6, count, p=shares)
        states = centres[types] + rng.normal(0, 0.35, (count, 6))
        values = np.tanh(states @ rng.normal(0, 0.3, (6, width)))
        return Cells(values + rng.normal(0, 0.15, values.shape), types.astype(float))

    return assay(size, 30), assay(size * 3 // 4, 20)


def thinned(a: Cells, b: Cells, rng: np.random.Generator) -> Iterator[tuple[Cells, Cells]]:
    """For each choice of half the types, 40% of their cells are left in the first assay."""
    for half in combinations(np.unique(a.types), 2):
        yield a.only(~np.isin(a.types, half) | (rng.random(len(a.types)) < 0.4)), b


def cases() -> Iterator[Case]:
    rng, snare = np.random.default_rng(1), tuple(snare_seq(unit_rows=False))
    atac, rna = snare
    given = np.load(DATA / "cells" / "two_assays.npz")
    cite_x, cite_y = (Cells(given[f"cite_{side}"], np.zeros(1000)) for side in "xy")
    kidney_x, kidney_y = (Cells(given[f"kidney_{s}"], given[f"kidney_label{s}"]) for s in "xy")
    yield Case("SNARE-seq, FOSCTTM", closer, [(atac, rna)] * len(SEEDS))
    yield Case("CITE-seq, FOSCTTM", closer, [(cite_x, cite_y)] * len(SEEDS))
    yield Case("kidney, types", types_right, [(kidney_x, kidney_y)] * len(SEEDS))
    halves = [rng.random(len(atac.types)) < 0.5 for _ in SEEDS]
    yield Case(
        "SNARE-seq in disjoint halves, types",
        types_right,
        [(atac.only(k), rna.only(~k)) for k in halves],
    )
    yield Case("SNARE-seq thinned, types", types_right, [*thinned(atac, rna, rng)])
    sections, runs = np.load(DATA / "cells" / "starmap_mpfc.npz"), []
    for k in SEEDS:
        genes = np.split(rng.permutation(166), 2)
        own, other = (
            Cells(sections[f"counts{s}"][:, half].astype(float), sections[f"type{s}"])
            for s, half in zip((k, (k + 1) % 3), genes, strict=True)
        )
        runs.append((own, other))
    yield Case("STARmap by disjoint genes, types", types_right, runs)
    yield Case("generated, types", types_right, [generated(600, seed) for seed in range(8)])


def ours(a: Cells, b: Cells, seed: int) -> FloatArray:
    return gromov.align(a.points, b.points, seed=seed, n_jobs=1).plan.toarray()


def scot(a: Cells, b: Cells, _seed: int) -> FloatArray:
    structures = [unit(side).graph(110).structure for side in (a, b)]
    return ot.gromov.entropic_gromov_wasserstein(*structures, epsilon=1e-3, max_iter=SCOT_STEPS)


def run(solve: Callable[[], Any]) -> tuple[Any, float]:
    start = process_time()
    return solve(), process_time() - start


def columns(case: Case, solve: Callable[..., FloatArray], count: int | None = None) -> list[str]:
    found = [
        (*run(partial(solve, *pair, seed)), pair) for seed, pair in enumerate(case.runs[:count])
    ]
    values = [case.score(plan, *pair) for plan, _, pair in found]
    form = ".3f" if case.score is closer else ".0%"
    spread = f" ({min(values):{form}} to {max(values):{form}})" * (len(values) > 1)
    return [
        f"{np.mean(values):{form}}{spread}",
        duration(float(np.mean([each[1] for each in found]))),
    ]


def rows() -> Rows:
    """The peer takes most of the time, so it runs only on the whole datasets."""
    for k, case in enumerate(cases()):
        yield [case.name, *columns(case, ours), *(columns(case, scot, 1) if k < 3 else ["", ""])]


def large(size: int) -> Rows:
    a, b = generated(size, 0)
    found, seconds = run(partial(gromov.align, a.points, b.points, n_jobs=1))
    setup = f"from benchmarks.cells import generated; a, b = generated({size}, 0)"
    memory = peak_bytes(setup, "gromov.align(a.points, b.points, effort='fast', n_jobs=1)")
    right = types_right(scipy.sparse.csr_array(found.plan), a, b)
    yield [
        f"{size:,} and {len(b.types):,}",
        f"{right:.0%}",
        duration(seconds),
        f"{memory >> 20} MiB",
    ]


def main() -> None:
    warnings.simplefilter("ignore")
    print_table(["assays and score", "gromov", "time", "SCOT's protocol", "its time"], rows())
    print_table(["generated cells", "types right", "time", "memory"], large(50_000))


if __name__ == "__main__":
    main()
