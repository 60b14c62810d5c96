import time

import numpy as np

import gromov
from gromov.cli._options import Jobs
from gromov.cli._output import show_progress
from gromov.datasets import community_graphs


def demo(n_jobs: Jobs = -1) -> None:
    """Compare generated graphs. It needs no files."""
    graphs, communities = community_graphs()
    sizes = [len(graph) for graph in graphs]
    kinds = np.unique(communities)
    print(
        f"Generated {len(graphs)} graphs of {min(sizes)} to {max(sizes)} nodes, with {kinds[0]} to "
        f"{kinds[-1]} communities and a noisy feature."
    )
    start = time.perf_counter()
    distances = gromov.pairwise(graphs, n_jobs=n_jobs, progress=show_progress()).distance
    pairs = len(graphs) * (len(graphs) - 1) // 2
    seconds = time.perf_counter() - start
    print(f"Computed {pairs} Fused Gromov-Wasserstein distances in {seconds:.2f} s.")

    np.fill_diagonal(distances, np.nan)
    print("\nMean distance, by number of communities:\n")
    print("   " + "".join(f"{kind:7}" for kind in kinds))
    for kind in kinds:
        rows = distances[communities == kind]
        means = (np.nanmean(rows[:, communities == other]) for other in kinds)
        print(f"{kind:3}" + "".join(f"{mean:7.2f}" for mean in means))
    alike = np.sum(communities[np.nanargmin(distances, axis=1)] == communities)
    print(f"\nFor {alike} of {len(graphs)} graphs, the nearest graph has as many communities.")
    print("For your own graphs: gromov pairwise FOLDER -o distances.csv")
