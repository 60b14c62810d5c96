"""All of `gromov classify MUTAG.zip` with its defaults, against one MUTAG matrix by POT.

Times are CPU seconds summed over threads, so gromov gains nothing from having several cores.
"""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import ot
from threadpoolctl import threadpool_limits

import gromov

ROOT = Path(__file__).resolve().parents[1]


def pot_matrix(dataset: gromov.Dataset) -> tuple[float, float]:
    """The time and the mean cost. Reading and shortest paths are not timed."""
    graphs = [(g.structure.copy(), np.asarray(g.labels), g.weights.copy()) for g in dataset]
    start = time.process_time()
    with threadpool_limits(1):
        costs = [
            ot.gromov.fused_gromov_wasserstein2(1.0 * (a[:, None] != b), c, d, v, w, alpha=0.5)
            for (c, a, v), (d, b, w) in itertools.combinations(graphs, 2)
        ]
    return time.process_time() - start, float(np.mean(costs))


def classify(path: Path) -> tuple[float, float]:
    """The time from the interpreter's start to its end, and the accuracy."""
    command = [sys.executable, "-m", "gromov", "classify", str(path), "--json"]
    start = os.times()
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    end = os.times()
    user = end.children_user - start.children_user
    return user + end.children_system - start.children_system, report["accuracy"]


def main() -> None:
    data = Path(os.environ.get("GROMOV_DATA", ROOT.parent / "shared" / "data"))
    path = data / "tu" / "MUTAG.zip"
    theirs, cost = pot_matrix(gromov.read(path))
    ours, accuracy = classify(path)
    print("| work | CPU s | ratio | result |")
    print("| --- | --- | --- | --- |")
    print(f"| POT {ot.__version__}, one matrix | {theirs:.1f} | 1 | mean cost {cost:.3f} |")
    print(f"| `gromov classify` | {ours:.1f} | {ours / theirs:.2f} | accuracy {accuracy:.1%} |")


if __name__ == "__main__":
    main()
