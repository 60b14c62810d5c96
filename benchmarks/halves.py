"""`align` on disjoint samples of one slice, whose true places are known exactly."""

import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

import gromov
from benchmarks._measure import duration, peak_bytes, print_table
from benchmarks._tissue import Slice, Trial, breast, generated, halves, starmap, trial
from benchmarks.tissue import FIRST_SEED, aligned, paste, spread

HALVES: dict[str, dict[str, Any]] = {
    "whole": {},
    "bent by 6%": {"bend": 0.06},
    "65% overlap": {"overlap": 0.65},
}
LARGE = "from benchmarks.halves import large_pair; t, (a, b) = large_pair()"


def half_rows(sources: dict[str, Sequence[Slice]]) -> Iterator[list[str]]:
    for source, slices in sources.items():
        for case, keywords in HALVES.items():
            ours, theirs = [], []
            for k in range(10):
                rng = np.random.default_rng(FIRST_SEED + k)
                t = trial(*halves(slices[k % len(slices)], rng), rng, **keywords)
                ours.append(t.error(np.asarray(aligned(t).points)))
                theirs.append(min(t.error(moved) for _, moved in paste(t)))
            ours, theirs = sorted(ours), sorted(theirs)
            errors = np.median(ours), ours[8], ours[9], np.median(theirs), theirs[8]
            yield [f"{source}, {case}", *(f"{error:.1%}" for error in errors)]


def stack_rows(count: int = 12, size: int = 250) -> Iterator[list[str]]:
    whole, rng = generated(count * size, FIRST_SEED, depth=40), np.random.default_rng(FIRST_SEED)
    parts = [whole.only(rows) for rows in np.split(np.arange(count * size), count)]
    trials = [trial(part, parts[-1], rng) for part in parts[:-1]]
    graphs = [*(t.a.graph() for t in trials), parts[-1].graph()]
    joint, chained = gromov.align(*graphs, n_jobs=1), trials[0].a.points
    for g, h in pairwise(graphs):
        chained = gromov.align(g, h, n_jobs=1).apply(chained)
    errors = (trials[0].error(np.asarray(own)) for own in (joint.points, chained))
    yield [f"{count} slices of {size} cells", *(f"{error:.1%}" for error in errors)]


def large_pair(size: int = 100_000) -> tuple[Trial, list[Any]]:
    """As AnnData with sparse counts of 300 genes."""
    import anndata
    import scipy.sparse

    rng = np.random.default_rng(FIRST_SEED)
    t = trial(*halves(generated(2 * size, FIRST_SEED, genes=300), rng), rng)
    tables = [
        anndata.AnnData(scipy.sparse.csr_matrix(own.counts), obsm={"spatial": own.points})
        for own in (t.a, t.b)
    ]
    return t, tables


def large_rows() -> Iterator[list[str]]:
    t, tables = large_pair()
    start = time.process_time()
    found = gromov.align(*tables, n_jobs=1)
    ours = time.process_time() - start
    x = t.a.points * (spread(t.home) / spread(t.a.points))
    g, h = t.a._replace(points=x).graph(), t.b.graph()
    start = time.process_time()
    result = gromov.fused_gromov_wasserstein(g, h, alpha="auto", method="multiscale", n_jobs=1)
    engine = time.process_time() - start
    moved = gromov.superpose(result.plan, x, t.b.points, reflection=True).points
    held = sum(own.X.data.nbytes + own.X.indices.nbytes for own in tables)
    peak = held + peak_bytes(LARGE, "gromov.align(a, b, n_jobs=1)")
    error = t.error(np.asarray(found.points))
    yield ["`align`", duration(ours), f"{peak / 2**30:.2f} GiB", f"{error:.2%}"]
    yield ["the engine alone, in one unit", duration(engine), "", f"{t.error(moved):.2%}"]


if __name__ == "__main__":
    print_table(
        ["halves of", "median error", "ninth of ten", "worst", "PASTE's median", "its ninth"],
        half_rows({"STARmap": [*map(starmap, range(3))], "breast": breast()}),
    )
    print_table(["stack", "error of the first slice", "with pairs chained"], stack_rows())
    print_table(["100,000 cells each", "time", "memory", "error"], large_rows())
