"""Sliced distances against plain NumPy and POT, on one thread: `python -m benchmarks.sliced`.

Name tables as arguments to run only those.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import ot
from numpy.typing import NDArray
from scipy.stats import ortho_group

import gromov
from benchmarks._measure import print_table, timed

Array = NDArray[np.float64]
# The first is the header.
Rows = Iterator[Sequence[str]]

LARGEST_FOR_POT = 10**6
NUMPY_SWITCH = "NPY_DISABLE_CPU_FEATURES"


def unit_directions(count: int, dimension: int) -> Array:
    directions = np.random.default_rng(0).normal(size=(count, dimension))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def numpy_cost(x: Array, y: Array, directions: Array) -> float:
    """Project, sort in place, compare: for equally many points of equal weight."""
    total = 0.0
    for direction in directions:
        u, v = x @ direction, y @ direction
        u.sort()
        v.sort()
        u -= v
        total += u @ u
    return total / len(x) / len(directions)


def pot_cost(x: Array, y: Array, directions: Array, *weights: Array) -> float:
    return float(ot.sliced_wasserstein_distance(x, y, *weights, projections=directions.T)) ** 2


def against_numpy(x: Array, y: Array) -> tuple[float, list[str]]:
    directions = unit_directions(10, x.shape[1])
    options: dict[str, Any] = {"projections": directions, "n_jobs": 1}
    baseline, expected = timed(lambda: numpy_cost(x, y, directions))
    seconds, result = timed(lambda: gromov.sliced_wasserstein(x, y, **options))
    gw_seconds, _ = timed(lambda: gromov.sliced_gromov_wasserstein(x, y, **options))
    return seconds, [
        f"{baseline:.3g} s",
        f"{seconds:.3g} s ({seconds / baseline:.2f})",
        f"{gw_seconds:.3g} s ({gw_seconds / baseline:.2f})",
        f"{abs(result.cost / expected - 1):.0e}",
    ]


NUMPY_COLUMNS = ["NumPy", "sliced W (ratio)", "sliced GW (ratio)", "W cost, relative error"]


def sizes() -> Rows:
    """Gaussian clouds in 3-D, 10 directions. Ratios are to NumPy's time."""
    yield ["points", *NUMPY_COLUMNS, "POT"]
    for size in (10**4, 10**5, 10**6, 10**7):
        rng = np.random.default_rng(size)
        x, y = rng.normal(size=(size, 3)), rng.normal(size=(size, 3)) * [1, 2, 3]
        seconds, cells = against_numpy(x, y)
        pot = "not run"
        if size <= LARGEST_FOR_POT:
            pot_seconds, _ = timed(partial(pot_cost, x, y, unit_directions(10, 3)))
            pot = f"{pot_seconds:.3g} s ({pot_seconds / seconds:.0f} times sliced W)"
        yield [f"{size:,}", *cells, pot]


def shapes() -> Rows:
    """A million points in 3-D, 10 directions. Ratios are to NumPy's time."""
    yield ["coordinates", *NUMPY_COLUMNS]
    rng = np.random.default_rng(0)
    shape = (2, 10**6, 3)
    draws: dict[str, Callable[[], Any]] = {
        "uniform": lambda: rng.random(shape),
        "Cauchy": lambda: rng.standard_cauchy(shape),
        "log-normal, σ = 5": lambda: rng.lognormal(0, 5, shape),
        "10 tight clusters": lambda: rng.normal(
            rng.integers(10, size=(*shape[:2], 1)), 1e-6, shape
        ),
        "8 distinct points": lambda: rng.integers(2, size=shape),
        "27,000 distinct points": lambda: rng.integers(30, size=shape),
    }
    for name, draw in draws.items():
        x, y = draw().astype(np.float64)
        yield [name, *against_numpy(x, y)[1]]


def variants() -> Rows:
    """Unequal counts, weights and many dimensions, 10 directions."""
    yield ["input", "POT", "sliced W", "speed-up", "cost, relative error", "with gradients"]
    rng = np.random.default_rng(0)
    for name, n, m, dimension, weighted in [
        ("100,000 and 70,001 points", 100_000, 70_001, 3, False),
        ("100,000 weighted points", 100_000, 100_000, 3, True),
        ("10,000 points in 256-D", 10_000, 10_000, 256, False),
    ]:
        x, y = rng.normal(size=(n, dimension)), rng.exponential(size=(m, dimension))
        weights = [rng.dirichlet(np.ones(size)) for size in (n, m) if weighted]
        directions = unit_directions(10, dimension)
        ours = partial(gromov.sliced_wasserstein, x, y, *weights, projections=directions, n_jobs=1)
        pot_seconds, expected = timed(partial(pot_cost, x, y, directions, *weights))
        seconds, result = timed(ours)
        yield [
            name,
            f"{pot_seconds:.3g} s",
            f"{seconds:.3g} s",
            f"{pot_seconds / seconds:.1f}",
            f"{abs(result.cost / expected - 1):.0e}",
            f"{timed(partial(ours, gradients=True))[0]:.3g} s",
        ]


def matrix() -> Rows:
    """60 clouds of 1,000 to 2,000 points in 3-D, 48 directions, against a call per pair."""
    yield ["method", "a call per pair", "sliced_pairwise", "speed-up", "same bits"]
    rng = np.random.default_rng(0)
    clouds = [rng.exponential(size=(rng.integers(1000, 2001), 3)) for _ in range(60)]
    pairs = np.triu_indices(len(clouds), 1)
    options: dict[str, Any] = {"projections": 48, "n_jobs": 1}

    def one_by_one(method: str) -> list[float]:
        sliced = getattr(gromov, f"sliced_{method}")
        return [sliced(clouds[i], clouds[j], **options).cost for i, j in zip(*pairs, strict=True)]

    for method in ("wasserstein", "gromov_wasserstein"):
        loop, expected = timed(partial(one_by_one, method))
        seconds, result = timed(partial(gromov.sliced_pairwise, clouds, method=method, **options))
        same = np.array_equal(result.cost[pairs], expected)
        yield [method, f"{loop:.3g} s", f"{seconds:.3g} s", f"{loop / seconds:.0f}", str(same)]


def rotations() -> Rows:
    """rotation_invariant=True in 3-D, 200 directions."""
    yield ["points", "moved copy", "cost", "unrelated cloud", "cost", "cost without rotations"]
    for size in (1000, 10_000):
        rng = np.random.default_rng(size)
        x, unrelated = rng.exponential(size=(size, 3)) * [1, 2, 3], rng.gumbel(size=(size, 3))
        unrelated = unrelated * [1, 2, 3] @ ortho_group.rvs(3, random_state=rng)
        copy = rng.permutation(x @ ortho_group.rvs(3, random_state=rng))
        sliced = partial(gromov.sliced_gromov_wasserstein, x, n_jobs=1)
        cells = [f"{size:,}"]
        for y in (copy, unrelated):
            seconds, result = timed(partial(sliced, y, rotation_invariant=True))
            cells += [f"{seconds:.3g} s", f"{result.cost:.3g}"]
        yield [*cells, f"{sliced(unrelated).cost:.3g}"]


def memory() -> Rows:
    """The rise of peak memory during sliced GW between two clouds of 100,000 points in 3-D."""
    yield ["directions", "1 thread", "2 threads", "1 thread, with gradients"]
    program = """
import re, numpy, gromov
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
x, y = numpy.random.rand(2, 10**5, 3)
before = peak()
gromov.sliced_gromov_wasserstein(x, y, projections=%d, %s)
print(f"{(peak() - before) / 1024:.0f} MiB", end="")
"""
    for count in (10, 300):
        options = ("n_jobs=1", "n_jobs=2", "n_jobs=1, gradients=True")
        commands = [[sys.executable, "-c", program % (count, option)] for option in options]
        yield [str(count), *(subprocess.check_output(command, text=True) for command in commands)]


def fastest_numpy_environment() -> dict[str, str]:
    """On some AMD processors NumPy sorts six times faster if it may not use AVX-512."""
    probe = (
        "import numpy, timeit; x = numpy.random.rand(10**5); "
        "print(min(timeit.repeat(lambda: numpy.sort(x), number=1)))"
    )
    groups = "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"
    return min(
        ({**os.environ, NUMPY_SWITCH: disabled} for disabled in ("", groups)),
        key=lambda env: float(subprocess.check_output([sys.executable, "-c", probe], env=env)),
    )


def main(names: Sequence[str] = ()) -> None:
    if NUMPY_SWITCH not in os.environ:
        command = [sys.executable, "-m", "benchmarks.sliced", *names]
        subprocess.run(command, env=fastest_numpy_environment(), check=True)
        return
    print(f"{NUMPY_SWITCH}={os.environ[NUMPY_SWITCH]!r}")
    tables = {
        table.__name__: table for table in (sizes, shapes, variants, matrix, rotations, memory)
    }
    for name in names or tables:
        rows = tables[name]()
        print_table(next(rows), rows)


if __name__ == "__main__":
    main(sys.argv[1:])
