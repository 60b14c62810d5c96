"""What GW and FGW compute, on two graphs of one shape whose colours differ. Writes gw_and_fgw.png.

GW ignores the colours and matches the shapes exactly. FGW keeps the colours together, and pays for
the distances that this distorts.
"""

import matplotlib.pyplot as plt
import numpy as np

import gromov

edges = [(0, 2), (1, 2), (2, 3), (3, 4), (4, 5)]
colours = np.repeat(["tab:orange", "tab:blue"], 3)
g = gromov.Graph.from_edges(edges, labels=colours)
h = gromov.Graph.from_edges(edges, labels=colours[::-1])

results = {
    "GW compares the shapes alone": gromov.gromov_wasserstein(g, h),
    "FGW compares shapes and colours": gromov.fused_gromov_wasserstein(g, h),
}

above = np.array([[-0.5, 0.35], [0.1, -0.5], [1.3, 0], [2.3, 0], [3.3, 0], [4.3, 0]])
below = above - [0, 2.8]
figure, axes = plt.subplots(2, 2, figsize=(9, 5.4), height_ratios=[7, 4], layout="constrained")
for (title, result), (drawing, matrix) in zip(results.items(), axes.T, strict=True):
    for i, j in zip(*result.plan.nonzero(), strict=True):
        drawing.plot(*np.transpose([above[i], below[j]]), "--", color="0.5", linewidth=1.2)
    for graph, points, names in [(g, above, "abcdef"), (h, below, "123456")]:
        drawing.plot(*points[edges].T, color="black", linewidth=2)
        drawing.scatter(*points.T, c=graph.labels, s=300, zorder=3)
        for point, name in zip(points, names, strict=True):
            drawing.text(*point, name, color="white", weight="bold", ha="center", va="center")
    drawing.set(title=f"{title}: cost {result.cost:.2g}", aspect="equal")
    drawing.margins(0.08)
    drawing.set_axis_off()
    matrix.imshow(result.plan.toarray(), cmap="Greys", vmin=0, vmax=0.25)
    matrix.set_xticks(range(6), list("123456"))
    matrix.set_yticks(range(6), list("abcdef"))
    matrix.set_xlabel("the plan: each dark cell is one dashed line")
figure.savefig("gw_and_fgw.png", dpi=90)
