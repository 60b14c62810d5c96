"""FGW goes from Wasserstein to Gromov-Wasserstein as α grows. Writes alpha_path.png.

The two paths have the same structure and the same features, but in other places. Either can be
matched at no cost, and not both.
"""

import matplotlib.pyplot as plt
import numpy as np

import gromov

position = np.linspace(0, 1, 20)
g = gromov.Graph.from_points(position, features=position)
h = gromov.Graph.from_points(position, features=np.roll(position, 7))

alphas = np.linspace(0, 1, 41)
results = [
    gromov.fused_gromov_wasserstein(g, h, alpha=alpha, effort="thorough") for alpha in alphas
]
costs = [result.cost for result in results]
print(f"cost {costs[0]:.3f} at α = 0, at most {max(costs):.3f}, {costs[-1]:.3f} at α = 1")

figure, axes = plt.subplot_mosaic("ccabd", figsize=(9, 2.4), layout="constrained")
axes["c"].plot(alphas, costs)
axes["c"].set(xlabel="α", ylabel="FGW cost")
for key, k in zip("abd", (0, 20, 32), strict=True):
    axes[key].imshow(results[k].plan.toarray(), cmap="Blues")
    axes[key].set(title=f"plan at α = {alphas[k]:g}", xticks=[], yticks=[])
figure.savefig("alpha_path.png", dpi=80)
