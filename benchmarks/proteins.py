"""`align` against TM-align, as the package tmtools runs it, on pairs of real proteins.

The families come with Debian's theseus-examples, or lie in $GROMOV_THESEUS. The recipe was tuned on
its dehydrogenases, which are therefore not among these pairs.
"""

import os
import warnings
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from time import process_time

import numpy as np
import tmtools

import gromov
from benchmarks._measure import DATA, Rows, duration, print_table
from gromov import Graph

FAMILIES = Path(os.environ.get("GROMOV_THESEUS", "/usr/share/doc/theseus/examples"))
PAIRS = 60
Pairs = Sequence[tuple[Graph, Graph]]


@cache
def family(name: str) -> list[Graph]:
    return list(gromov.read(sorted((FAMILIES / name).glob("*.pdb.gz")), skip_unreadable=True))


def drawn(first: Sequence[Graph], second: Sequence[Graph], seed: int) -> Pairs:
    pairs = [(g, h) for g in first for h in second if g is not h]
    return [pairs[k] for k in np.random.default_rng(seed).permutation(len(pairs))[:PAIRS]]


def half(graph: Graph, rng: np.random.Generator) -> Graph:
    assert graph.points is not None and graph.labels is not None
    start = rng.integers(len(graph) // 2)
    part = slice(start, start + len(graph) // 2)
    return Graph.from_points(graph.points[part], labels=graph.labels[part])


def cases() -> Iterator[tuple[str, Pairs]]:
    trypsins, cytochromes, rng = family("trypsins"), family("cytochromes"), np.random.default_rng(0)
    domains = list(gromov.read(DATA / "circular_permutations.zip"))
    yield "trypsins", drawn(trypsins, trypsins, 0)
    yield "cytochromes", [*combinations(cytochromes, 2)]
    yield "half a trypsin on another", [(half(g, rng), h) for g, h in drawn(trypsins, trypsins, 1)]
    yield "circular permutations", [*zip(domains[::2], domains[1::2], strict=True)]
    yield "other folds", drawn(domains, [*cytochromes, *trypsins[::19]], 2)


def tm_score(found: gromov.Alignment, h: Graph) -> float:
    """From the pairs and the motion alone. As in TM-align, pairs that lie far apart add nothing."""
    assert found.points is not None and h.points is not None
    rows, length = found.partners >= 0, min(len(found.points), len(h))
    gaps = np.linalg.norm(found.points[rows] - h.points[found.partners[rows]], axis=1)
    gaps = gaps[gaps <= 1.5 * length**0.3 + 3.5]
    return float(np.sum(1 / (1 + (gaps / (1.24 * np.cbrt(length - 15) - 1.8)) ** 2)) / length)


def compared(g: Graph, h: Graph) -> tuple[float, ...]:
    peer = partial(tmtools.tm_align, g.points, h.points, "A" * len(g), "A" * len(h))
    start, found, middle, theirs = process_time(), gromov.align(g, h), process_time(), peer()
    times = middle - start, process_time() - middle
    score = theirs.tm_norm_chain1 if len(g) <= len(h) else theirs.tm_norm_chain2
    return tm_score(found, h), score, found.scores["related"], *times


def rows() -> Rows:
    for name, pairs in cases():
        ours, theirs, related, own_time, their_time = np.transpose([compared(*p) for p in pairs])
        yield [
            f"{name}, {len(pairs)}",
            *(f"{each.mean():.3f}" for each in (ours, theirs)),
            f"{np.mean(ours > theirs - 0.02):.0%}",
            f"{np.min(ours - theirs):+.3f}",
            f"{related.mean():.0%}",
            *(duration(each.mean()) for each in (own_time, their_time)),
        ]


def main() -> None:
    warnings.simplefilter("ignore")
    scores = ["TM-score", "TM-align's", "within 0.02", "worst difference"]
    print_table(["pairs", *scores, "related", "time", "TM-align's time"], rows())


if __name__ == "__main__":
    main()
