"""The multiscale method against POT's quantized GW and the dense solver, on one thread.

Run `python -m benchmarks.multiscale`. Name tables as arguments to run only those.
"""

import multiprocessing
import re
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import ot
import scipy.sparse
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import ConvexHull, Delaunay
from scipy.spatial.distance import cdist, pdist
from scipy.stats import special_ortho_group
from threadpoolctl import threadpool_limits

import gromov
from benchmarks._measure import Rows, duration, print_table

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Pair:
    """Two graphs, and how far given partners of g's nodes are from the true ones, in diameters."""

    g: gromov.Graph
    h: gromov.Graph
    errors: Callable[[Indices], Array] | None = None

    def median_error(self, plan: scipy.sparse.csr_array) -> float | None:
        return float(np.median(self.errors(plan.argmax(axis=1)))) if self.errors else None


def asymmetric_cloud(size: int, rng: np.random.Generator) -> Array:
    """Five Gaussian clusters of random weights, places and shapes."""
    cluster = rng.choice(5, size=size, p=rng.dirichlet([4] * 5))
    centres, shapes = 1.5 * rng.normal(size=(5, 3)), 0.4 * rng.normal(size=(5, 3, 3))
    offsets: Array = np.einsum("nij,nj->ni", shapes[cluster], rng.normal(size=(size, 3)))
    return centres[cluster] + offsets


def noisy_cloud(size: int, seed: int) -> Pair:
    """The copy is rotated and shuffled, with noise of 0.2% of the diameter on each axis."""
    rng = np.random.default_rng(seed)
    x = asymmetric_cloud(size, rng)
    diameter = pdist(x[ConvexHull(x).vertices]).max()
    order = rng.permutation(size)
    y = x[order] @ special_ortho_group.rvs(3, random_state=rng)
    y += 0.002 * diameter * rng.normal(size=y.shape)
    return Pair(
        gromov.Graph.from_points(x),
        gromov.Graph.from_points(y),
        lambda partners: np.linalg.norm(x[order[partners]] - x, axis=1) / diameter,
    )


def unrelated_clouds(size: int, seed: int) -> Pair:
    rng = np.random.default_rng(seed)
    x, y = asymmetric_cloud(size, rng), asymmetric_cloud(size, rng)
    return Pair(gromov.Graph.from_points(x), gromov.Graph.from_points(y))


def mesh(size: int, seed: int, noise: float = 0) -> Pair:
    """A triangulated, hilly terrain. The copy is renumbered, with relative noise on its lengths."""
    rng = np.random.default_rng(seed)
    hills, heights = rng.random((6, 2)) * [1.5, 1], rng.uniform(-0.4, 0.4, 6)
    ground = rng.random((size, 2)) * [1.5, 1]
    x = np.column_stack([ground, np.exp(-cdist(ground, hills, "sqeuclidean") / 0.05) @ heights])
    starts, neighbours = Delaunay(ground).vertex_neighbor_vertices
    edges = np.column_stack([np.repeat(np.arange(size), np.diff(starts)), neighbours])
    edges = edges[edges[:, 0] < edges[:, 1]]
    lengths = np.linalg.norm(x[edges[:, 0]] - x[edges[:, 1]], axis=1)
    order = rng.permutation(size)

    def errors(partners: Indices) -> Array:
        """Along the mesh, for 200 nodes. The diameter found by two sweeps is never too long."""
        adjacency = scipy.sparse.csr_matrix((lengths, edges.T), shape=(size, size))
        adjacency += adjacency.T
        diameter = dijkstra(adjacency, indices=dijkstra(adjacency, indices=0).argmax()).max()
        found = order[partners]
        distances = [
            dijkstra(adjacency, indices=i)[found[i]] if found[i] != i else 0 for i in range(200)
        ]
        return np.array(distances) / float(diameter)

    noisy = lengths * (1 + noise * rng.uniform(-1, 1, len(lengths)))
    return Pair(
        gromov.Graph.from_edges(edges, lengths=lengths, size=size),
        gromov.Graph.from_edges(np.argsort(order)[edges], lengths=noisy, size=size),
        errors,
    )


INPUTS: dict[str, Callable[[int, int], Pair]] = {
    "cloud, noisy copy": noisy_cloud,
    "mesh, copy": mesh,
    "mesh, noisy copy": lambda size, seed: mesh(size, seed, noise=0.05),
    "unrelated clouds": unrelated_clouds,
}


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.2%}"


def solve(pair: Pair, method: str, effort: str = "balanced") -> tuple[float, gromov.Result]:
    start = time.perf_counter()
    result = gromov.gromov_wasserstein(pair.g, pair.h, method=method, effort=effort)
    return time.perf_counter() - start, result


def cost_text(result: gromov.Result) -> str:
    error = result.standard_error
    return f"{result.cost:.3g}" + ("" if error is None else f" ± {error / result.cost:.1%}")


def exact_cost(pair: Pair, plan: scipy.sparse.csr_array) -> float:
    """Of a plan between two clouds of equal weights, from a block of rows at a time."""
    x, y = pair.g.points, pair.h.points
    assert x is not None and y is not None
    cross = 0.0
    for start in range(0, len(x), 500):
        rows = plan[start : start + 500]
        used = np.unique(rows.indices)
        cross += np.vdot(cdist(x[start : start + 500], x) @ plan, rows[:, used] @ cdist(y[used], y))
    return float(2 * (x.var(axis=0).sum() + y.var(axis=0).sum() - cross))


def measure_alone(name: str, size: int) -> tuple[float, list[str]]:
    """Runs in a new process, whose peak memory includes Python and making the input."""
    with threadpool_limits(1):
        pair = INPUTS[name](size, 0)
        seconds, result = solve(pair, "multiscale")
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    error = percent(pair.median_error(result.plan))
    return seconds, [f"{int(peak) / 1024:.0f} MiB", cost_text(result), error]


def growth() -> None:
    def rows() -> Rows:
        for name in ("cloud, noisy copy", "mesh, noisy copy", "mesh, copy"):
            times = []
            for size in (10_000, 100_000):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    seconds, columns = process.submit(measure_alone, name, size).result()
                times.append(seconds)
                ratio = f"{seconds / times[0]:.1f}×" if len(times) > 1 else ""
                yield name, f"{size:,}", duration(seconds), ratio, *columns

    print_table(["input", "nodes", "time", "growth", "peak memory", "cost", "median error"], rows())


def against_pot() -> None:
    """Both costs are summed in full here."""

    def rows() -> Rows:
        for seed in range(3):
            pair = noisy_cloud(10_000, seed)
            start = time.perf_counter()
            dense_plan = ot.gromov.quantized_fused_gromov_wasserstein_samples(
                pair.g.points, pair.h.points, 100, 100
            )[2]
            theirs = time.perf_counter() - start, scipy.sparse.csr_array(dense_plan)
            del dense_plan
            seconds, result = solve(pair, "multiscale")
            for solver, (taken, plan) in {"POT": theirs, "ours": (seconds, result.plan)}.items():
                cost, error = exact_cost(pair, plan), percent(pair.median_error(plan))
                ratio = f"{theirs[0] / taken:.1f}×"
                yield str(seed), solver, duration(taken), ratio, f"{cost:.3g}", error

    print_table(["cloud", "solver", "time", "speed", "cost", "median error"], rows())


def against_dense() -> None:
    def rows() -> Rows:
        for name in ("cloud, noisy copy", "mesh, noisy copy", "unrelated clouds"):
            pair = INPUTS[name](2000, 0)
            runs = {method: solve(pair, method) for method in ("dense", "multiscale")}
            for method, (seconds, result) in runs.items():
                ratio = f"{runs['dense'][0] / seconds:.1f}×"
                error = percent(pair.median_error(result.plan))
                yield name, method, duration(seconds), ratio, cost_text(result), error

    print_table(["input", "method", "time", "speed", "cost", "median error"], rows())


def reliability(shapes: int = 20) -> None:
    def rows() -> Rows:
        for name in ("cloud, noisy copy", "mesh, noisy copy"):
            pairs = [INPUTS[name](3000, seed) for seed in range(shapes)]
            for effort in ("fast", "balanced"):
                errors = np.array(
                    [pair.median_error(solve(pair, "multiscale", effort)[1].plan) for pair in pairs]
                )
                yield name, effort, f"{np.sum(errors <= 0.02)} of {shapes}", percent(errors.max())

    print_table(["input", "effort", "median error within 2%", "worst"], rows())


def estimates(shapes: int = 20) -> None:
    def rows() -> Rows:
        for name in ("cloud, noisy copy", "unrelated clouds"):
            relative, misses = [], []
            for seed in range(shapes):
                pair = INPUTS[name](3000, seed)
                result = solve(pair, "multiscale", "fast")[1]
                assert result.standard_error is not None
                relative.append(result.standard_error / result.cost)
                miss = abs(result.cost - exact_cost(pair, result.plan))
                misses.append(miss / result.standard_error)
            within = f"{np.sum(np.array(misses) <= 2)} of {shapes}"
            yield name, percent(float(np.median(relative))), within, f"{max(misses):.1f}"

    header = ["input", "median standard error", "within 2 of them", "worst, in standard errors"]
    print_table(header, rows())


def main(names: Sequence[str] = ()) -> None:
    tables: list[Callable[[], None]] = [growth, against_pot, against_dense, reliability, estimates]
    by_name = {table.__name__: table for table in tables}
    for name in names or by_name:
        by_name[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
