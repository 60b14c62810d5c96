"""k-means sorts 40 graphs by their number of communities. Writes clustering.png."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

import gromov
from gromov.datasets import community_graphs

graphs, kinds = community_graphs(40)
model = gromov.GraphKMeans(4, size=30).fit(graphs)
print(f"adjusted mutual information {adjusted_mutual_info_score(kinds, model.labels_):.3f}")

figure, axes = plt.subplots(4, 5, figsize=(8, 5.5), layout="constrained")
for cluster, centroid in enumerate(model.cluster_centers_):
    members = [graphs[k] for k in np.flatnonzero(model.labels_ == cluster)]
    for ax, graph in zip(axes[cluster], [gromov.recover_edges(centroid), *members], strict=False):
        network = graph.to_networkx()
        nx.draw(
            network,
            nx.kamada_kawai_layout(network, weight=None),
            ax=ax,
            node_color=graph.features,
            node_size=25,
            edge_color="0.75",
            width=0.5,
            vmin=0,
            vmax=4,
        )
axes[0, 0].set_title("centroid")
axes[0, 1].set_title("its first members")
figure.savefig("clustering.png", dpi=80)
