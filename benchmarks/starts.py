"""What each start of the dense search gains, and its share of the time, by kind of problem."""

from collections import defaultdict
from functools import partial
from math import inf

import numpy as np

from benchmarks._measure import Rows, print_table
from benchmarks._search_inputs import HELD_OUT, TUNED, Input
from gromov import TracedStart


def shares(traces: list[list[TracedStart]]) -> str:
    gains: defaultdict[str, float] = defaultdict(float)
    seconds: defaultdict[str, float] = defaultdict(float)
    for trace in traces:
        best = inf
        for name, cost, _, time in trace:
            if ":" in name:
                seconds["sparse search"] += time
                continue
            seconds[name] += time
            if 1e-9 < best < inf:
                gains[name] += max(1 - cost / best, 0) / len(traces)
            best = min(best, cost)
    total = sum(seconds.values())
    return ", ".join(
        f"{name} {f'{gains[name]:.2%} ' if name in gains else ''}({time / total:.0%})"
        for name, time in seconds.items()
    )


def rows(inputs: dict[str, Input]) -> Rows:
    for name, (count, draw, options, function) in inputs.items():
        rng = np.random.default_rng(0)
        pairs = [draw(rng) for _ in range(count)]
        solve = partial(function, method="dense", n_jobs=1, **options)
        results = [solve(g, h, trace=True) for g, h in pairs]
        further = [
            1 - solve(g, h, effort="thorough").cost / result.cost
            for (g, h), result in zip(pairs[: count // 4], results, strict=False)
            if result.cost > 1e-9
        ]
        yield [name, f"{count}", shares([r.trace for r in results]), f"{np.mean(further):.2%}"]


def main() -> None:
    columns = ["pairs", "gain (share of the time)", "thorough"]
    print_table(["tuned on", *columns], rows(TUNED))
    print_table(["held out", *columns], rows(HELD_OUT))


if __name__ == "__main__":
    main()
