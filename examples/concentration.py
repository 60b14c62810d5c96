"""FGW between a distribution and its sample falls as the sample grows. Writes concentration.png.

The distribution is uniform on the unit square, with a feature that is uniform on [0, 1]; 1000
points stand for it. With d = 3 dimensions in all, the expected distance falls as n^(−1/d).
"""

import matplotlib.pyplot as plt
import numpy as np

import gromov

random = np.random.default_rng(0)


def sample(size: int) -> gromov.Graph:
    return gromov.Graph.from_points(random.random((size, 2)), features=random.random(size))


sizes = 2 ** np.arange(2, 8)
samples = [sample(int(size)) for size in sizes for _ in range(8)]
result = gromov.pairwise([sample(1000)], samples, alpha=0.5, effort="fast")
distances = result.distance.reshape(len(sizes), -1)
means = distances.mean(axis=1)
print(f"slope {np.polyfit(np.log(sizes), np.log(means), 1)[0]:.2f}")

figure, ax = plt.subplots(figsize=(5, 3.2), layout="constrained")
ax.errorbar(sizes, means, distances.std(axis=1), marker="o", label="mean ± deviation of 8 samples")
ax.loglog(sizes, means[0] * (sizes / sizes[0]) ** (-1 / 3), "--", label="$n^{-1/3}$")
ax.set(xlabel="sample size n", ylabel="FGW distance")
ax.legend()
figure.savefig("concentration.png", dpi=80)
