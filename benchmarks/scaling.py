"""Time by graph size, graph count and threads, and peak memory. Draws docs/images/scaling.png."""

import os
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

import gromov
from benchmarks._measure import (
    FORMULA,
    ROOT,
    Rows,
    duration,
    gaussian_pair,
    peak_bytes,
    pot_arguments,
    print_table,
    timed,
    tu_graphs,
)
from benchmarks.all_pairs import pot_costs


def by_size(ax: Axes) -> Rows:
    sizes = (10, 30, 100, 300, 1000)
    times: dict[str, list[float]] = {"POT": [], "balanced": [], "fast": []}
    for size in sizes:
        first, *others = (gaussian_pair(size, seed)[0] for seed in range(2 + 900 // size))
        arguments = pot_arguments((first, other) for other in others)
        times["POT"].append(timed(partial(pot_costs, arguments))[0] / len(others))
        for effort in ("balanced", "fast"):
            solve = partial(gromov.pairwise, [first], others, **FORMULA, effort=effort, n_jobs=1)
            times[effort].append(timed(solve)[0] / len(others))
        yield [f"{size}", *(duration(series[-1]) for series in times.values())]
    for name, series in times.items():
        ax.loglog(sizes, series, "o-", label=name if name == "POT" else f"gromov, {name}")
    ax.set(xlabel="points in each cloud", ylabel="seconds for a pair", title="GW, one thread")
    ax.legend()


def by_count(ax: Axes) -> Rows:
    counts = (50, 100, 200, 400)
    cores = os.cpu_count() or 1
    times: dict[int, list[float]] = {1: [], cores: []}
    for count in counts:
        solve = partial(gromov.pairwise, tu_graphs("NCI1", count), **FORMULA, effort="fast")
        for threads, series in times.items():
            series.append(timed(partial(solve, n_jobs=threads))[0])
        one, all_cores = times[1][-1], times[cores][-1]
        yield [f"{count}", duration(one), duration(all_cores), f"{one / all_cores:.2f}×"]
    for threads, series in times.items():
        ax.loglog(counts, series, "o-", label=f"n_jobs={threads}")
    ax.set(xlabel="graphs", ylabel="seconds for the matrix", title="FGW on NCI1, fast")
    ax.set_xticks(counts, map(str, counts))
    ax.set_xticks([], minor=True)
    ax.legend()


def memory() -> Rows:
    for size, effort in ((2000, "fast"), (1000, "balanced")):
        setup = f"from benchmarks._measure import gaussian_pair\ng, h = gaussian_pair({size})"
        peak = peak_bytes(setup, f"gromov.gromov_wasserstein(g, h, effort={effort!r})")
        yield [f"{size}", effort, f"{peak / 2**20:.0f} MiB", f"{peak / (8 * size**2):.1f}"]


def main() -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    print_table(["points", "POT", "balanced", "fast"], by_size(left))
    print_table(["graphs", "one thread", "all cores", "speed-up"], by_count(right))
    print_table(["points", "effort", "peak beyond the inputs", "n × m matrices"], memory())
    figure.savefig(ROOT / "docs" / "images" / "scaling.png", dpi=100)


if __name__ == "__main__":
    main()
