"""Matching and partitioning real networks, and QAPLIB, against SciPy and POT on one thread."""

import warnings
from functools import partial

import numpy as np
import ot
from scipy.optimize import quadratic_assignment
from sklearn.metrics import adjusted_mutual_info_score

import gromov
from benchmarks import _networks
from benchmarks._measure import POT_DESCENT, Rows, duration, print_table, timed
from benchmarks._networks import Ints
from benchmarks.all_pairs import EFFORTS
from gromov import Graph
from gromov._base.convert import FloatArray

# A seed shuffles the second network, and draws the edges that Arenas loses.
SEEDS = range(5)
NETWORKS = [
    *((f"yeast, {p}% more edges", partial(_networks.yeast, p)) for p in (5, 15, 25)),
    *((f"Arenas, {p}% fewer edges", partial(_networks.arenas, p)) for p in (10, 20)),
]


def our_partners(a: FloatArray, b: FloatArray, effort: str = "balanced") -> Ints:
    return np.array(gromov.match(Graph(a), Graph(b), effort=effort, n_jobs=1).pairs)[:, 1]


def faq_partners(a: FloatArray, b: FloatArray) -> Ints:
    return quadratic_assignment(a, b, options={"maximize": True}).col_ind


def distortion(a: FloatArray, b: FloatArray, partners: Ints) -> float:
    return float(np.mean((a - b[np.ix_(partners, partners)]) ** 2))


def matchings() -> Rows:
    for name, make in NETWORKS:
        for solver, solve, seeds in (("gromov", our_partners, SEEDS), ("FAQ", faq_partners, [0])):
            runs = []
            for a, b, truth in map(make, seeds):
                seconds, found = timed(partial(solve, a, b))
                ratio = distortion(a, b, found) / distortion(a, b, truth)
                runs.append((seconds, np.mean(found == truth), ratio))
            times, right, ratios = np.transpose(runs)
            shares = [f"{right.mean():.1%}", f"{right.min():.1%}"]
            yield [name, solver, duration(times.mean()), *shares, f"{ratios.max():.2f}"]


def assignments() -> Rows:
    problems = _networks.qaplib().values()
    solvers = {effort: partial(our_partners, effort=effort) for effort in EFFORTS}
    for name, solve in (solvers | {"FAQ": faq_partners}).items():
        times, gaps = [], []
        for a, b, best in problems:
            seconds, found = timed(partial(solve, a, b.max() - b))
            times.append(seconds)
            gaps.append(np.sum(a * b[np.ix_(found, found)]) / best - 1)
        yield [name, duration(float(np.median(times))), f"{np.mean(gaps):.2%}", f"{max(gaps):.1%}"]


def partitions() -> Rows:
    adjacency, departments = _networks.email_eu_core()
    parts = np.eye(departments.max() + 1)

    def ours(effort: str) -> FloatArray:
        graphs = Graph(adjacency), Graph(parts)
        result = gromov.gromov_wasserstein(*graphs, semirelaxed=True, effort=effort, n_jobs=1)
        return result.plan.toarray()

    def theirs() -> FloatArray:
        with warnings.catch_warnings(action="ignore"):  # The network is not connected.
            return ot.gromov.semirelaxed_gromov_wasserstein(
                adjacency, parts, symmetric=True, G0="spectral", random_state=0, **POT_DESCENT
            )

    solvers = {effort: partial(ours, effort) for effort in EFFORTS}
    for name, solve in (solvers | {"POT, spectral start": theirs}).items():
        seconds, plan = timed(solve)
        sizes = plan.sum(axis=0)
        cost = adjacency.mean() + sizes @ sizes - 2 * np.sum(plan * (adjacency @ plan))
        score = adjusted_mutual_info_score(departments, plan.argmax(axis=1))
        yield [name, duration(seconds), f"{cost:.5f}", f"{score:.3f}"]


def main() -> None:
    shares = ["nodes right", "worst seed", "worst cost / the true map's"]
    print_table(["networks", "solver", "time", *shares], matchings())
    print_table(["QAPLIB", "median time", "mean gap", "worst gap"], assignments())
    print_table(["email-Eu-core", "time", "cost", "adjusted mutual information"], partitions())


if __name__ == "__main__":
    main()
