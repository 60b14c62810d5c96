"""Losses between graphs."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Unpack

import numpy as np
import torch

from gromov import _core
from gromov._base.convert import as_jobs, type_name
from gromov._base.edges import edges_of_pairs
from gromov._graph.graph import Graph as ConstantGraph
from gromov._graph.graph import native_graph
from gromov._solve.keywords import SearchKeywords, StructureKeywords
from gromov._solve.options import Options, as_feature_cost
from gromov._solve.signatures import formula
from gromov.torch._autograd import as_numpy, attach_gradients, by_given_weights, needs_gradient
from gromov.torch._batch import Item, split_pairs


@dataclass(frozen=True, eq=False)
class Graph:
    """The arguments of `gromov.Graph` as tensors, which each loss reads when it is called."""

    structure: Any
    _: KW_ONLY
    features: Any = None
    labels: Any = None
    weights: Any = None
    edge_labels: Any = None
    edge_features: Any = None


class _GwKeywords(StructureKeywords, SearchKeywords, total=False):
    loss: str


class _FgwKeywords(_GwKeywords, total=False):
    feature_metric: str
    feature_power: float | None


@formula
def fused_gromov_wasserstein(
    g: Any,
    h: Any,
    *,
    alpha: float | torch.Tensor | None = None,
    feature_cost: Any = None,
    n_jobs: int = -1,
    **keywords: Unpack[_FgwKeywords],
) -> torch.Tensor:
    """The cost of `gromov.fused_gromov_wasserstein`.

    It is differentiable in the graphs' structures, features, edge features and weights, in
    `feature_cost` and in `alpha`, which is one number for the whole batch.

    Args:
        g, h: Each a `gromov.torch.Graph`, a tensor that is a structure matrix, or a `gromov.Graph`,
            which is constant; or a batch of those.
        alpha: The weight of the structure. None is 0.5, or 1 for graphs without node data.
        beta: The weight of edge data. It is a number here, and never "auto".
        n_jobs: Threads over the pairs: -1 for all cores. No result depends on it.
    """
    options = Options(alpha=_alpha_value(alpha), **keywords)
    pairs, is_batch = split_pairs(g=(g, 2), h=(h, 2), feature_cost=(feature_cost, 2))
    distinct = {id(item.value): item for pair in pairs for item in pair[:2]}
    natives = {key: _native(item) for key, item in distinct.items()}
    solved = _core.fgw_gradients(
        [
            (natives[id(g.value)], natives[id(h.value)], as_feature_cost(as_numpy(cost.value)))
            for g, h, cost in pairs
        ],
        options.native(),
        weight_gradients=any(
            needs_gradient(getattr(item.value, "weights", None)) for item in distinct.values()
        ),
        n_jobs=as_jobs(n_jobs),
    )
    gradients = [
        [*_parts(g.value, by_g), *_parts(h.value, by_h), (cost.value, by_cost), (alpha, by_alpha)]
        for (g, h, cost), (_, by_g, by_h, by_cost, by_alpha) in zip(pairs, solved, strict=True)
    ]
    return attach_gradients([result[0] for result in solved], gradients, is_batch)


@formula
def gromov_wasserstein(
    g: Any,
    h: Any,
    *,
    n_jobs: int = -1,
    **keywords: Unpack[_GwKeywords],
) -> torch.Tensor:
    """`fused_gromov_wasserstein` with alpha=1, which ignores features and labels."""
    return fused_gromov_wasserstein(g, h, alpha=1, n_jobs=n_jobs, **keywords)


def _alpha_value(alpha: Any) -> Any:
    if not isinstance(alpha, torch.Tensor):
        return alpha
    if alpha.numel() != 1:
        raise ValueError(f"alpha must be one number, but has shape {tuple(alpha.shape)}")
    return alpha.item()


def _native(item: Item) -> Any:
    graph = Graph(item.value) if isinstance(item.value, torch.Tensor) else item.value
    if isinstance(graph, Graph):
        parts = {name: as_numpy(value) for name, value in vars(graph).items()}
        graph = ConstantGraph(**parts, name=item.name)
        if needs_gradient(item_features := getattr(item.value, "edge_features", None)):
            graph = _on_all_pairs(graph, item_features)
    if not isinstance(graph, ConstantGraph):
        raise TypeError(
            f"{item.name} must be a gromov.torch.Graph, a tensor or a gromov.Graph, "
            f"not {type_name(graph)}"
        )
    return native_graph(graph, item.name)


def _on_all_pairs(graph: ConstantGraph, features: Any) -> ConstantGraph:
    """With a row of edge features for every two nodes, so that the zeros get gradients too."""
    if graph.edge_labels is not None and len(graph.edge_labels):
        raise ValueError(f"{graph.name} has edge labels, so its edge features cannot be learned")
    ends = np.argwhere(np.ones((len(graph), len(graph))))
    edges, _ = edges_of_pairs(ends, None, len(graph), None, True)
    rows = as_numpy(features).reshape(len(ends), -1)
    return graph._replace(edge_list=edges, edge_labels=None, edge_features=rows)


def _parts(graph: Any, gradients: Any) -> list[tuple[Any, Any]]:
    """What of a graph may be a tensor, each with its gradient."""
    by_structure, by_features, by_edge_features, by_weights = gradients
    if not isinstance(graph, Graph):
        return [(graph, by_structure)]
    return [
        (graph.structure, by_structure),
        (graph.features, by_features),
        (graph.edge_features, by_edge_features),
        (graph.weights, by_given_weights(graph.weights, by_weights)),
    ]
