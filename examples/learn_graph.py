"""Learns a graph of three nodes that sums up networks of mixed sizes, by gradient descent on FGW.

Each node comes to stand for a community: its weight is the community's share, its feature the mean
feature, and the structure holds the densities of the links. Needs PyTorch.
"""

import numpy as np
import torch

import gromov
import gromov.torch

SHARES = np.array([0.5, 0.3, 0.2])
MEANS = np.array([-1.0, 0.0, 1.0])
DENSITIES = np.array([[0.8, 0.1, 0.1], [0.1, 0.7, 0.4], [0.1, 0.4, 0.9]])


def random_network(size: int, rng: np.random.Generator) -> gromov.Graph:
    community = np.repeat([0, 1, 2], np.round(size * SHARES).astype(int))
    links = np.triu(rng.random((size, size)) < DENSITIES[community][:, community], 1)
    return gromov.Graph(links | links.T, features=rng.normal(MEANS[community], 0.2))


def summary() -> gromov.torch.Graph:
    return gromov.torch.Graph(
        torch.sigmoid(link_scores + link_scores.T), features=features, weights=scores.softmax(0)
    )


rng = np.random.default_rng(0)
networks = [random_network(size, rng) for size in (30, 40, 50, 60) * 2]

link_scores = torch.zeros(3, 3, requires_grad=True)
scores = torch.zeros(3, requires_grad=True)
features = torch.tensor([-0.1, 0.0, 0.1], requires_grad=True)
optimizer = torch.optim.Adam([link_scores, scores, features], lr=0.05)
for step in range(101):
    optimizer.zero_grad()
    loss = gromov.torch.fused_gromov_wasserstein(summary(), networks, effort="fast").mean()
    loss.backward()
    optimizer.step()
    if step % 25 == 0:
        print(f"step {step:3}: mean cost {loss.item():.4f}")

learned = summary()
for name, found, true in (
    ("shares", learned.weights, SHARES),
    ("features", learned.features, MEANS),
    ("densities", learned.structure, DENSITIES),
):
    print(f"{name}: {found.detach().double().round(decimals=2).tolist()}, true {true.tolist()}")
