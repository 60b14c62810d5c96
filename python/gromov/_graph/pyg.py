"""PyTorch Geometric's Data objects as the arguments of Graph. PyTorch is never imported."""

from typing import Any

import numpy as np

from gromov import _core
from gromov._graph.edges import Edges, edges_of_pairs


def node_arguments(data: Any, features: Any, labels: Any, weights: Any) -> dict[str, Any]:
    if not hasattr(data, "edge_index") or not hasattr(data, "num_nodes"):
        raise TypeError(f"data must be a PyTorch Geometric Data object, not {type(data).__name__}")
    if getattr(data, "num_graphs", 1) > 1:
        raise ValueError("data is a batch of graphs; convert each of data.to_data_list()")
    x = _values(data, getattr(data, "x", None), "x")
    if features is None and labels is None and x is not None and x.size:
        features, labels = (x, None) if x.dtype.kind == "f" else (None, x)
    given = {"features": features, "labels": labels, "weights": weights}
    return {argument: _values(data, source, argument) for argument, source in given.items()}


def points(data: Any, structure: str | None) -> Any:
    """The positions, if the structure comes from them."""
    has_only_positions = data.edge_index is None and getattr(data, "pos", None) is not None
    if structure in _core.PointMetric.__members__ or (structure is None and has_only_positions):
        return _values(data, "pos", "structure")
    return None


def edges(data: Any, length: Any) -> Edges:
    index = _values(data, data.edge_index, "edge_index")
    lengths = _values(data, length, "length")
    if lengths is not None and np.shape(lengths)[1:] == (1,):
        lengths = np.ravel(lengths)
    arcs, _ = edges_of_pairs([] if index is None else index.T, lengths, data.num_nodes, None, True)
    forward, backward = arcs.distinct(), arcs._replace(ends=arcs.ends[:, ::-1]).distinct()
    same_ends = np.array_equal(forward.ends, backward.ends)
    is_symmetric = same_ends and np.array_equal(forward.lengths, backward.lengths)
    return arcs._replace(directed=not is_symmetric)


def _values(data: Any, source: Any, argument: str) -> Any:
    if isinstance(source, str):
        if getattr(data, source, None) is None:
            raise ValueError(f"{argument}: data has no attribute {source!r}")
        source = getattr(data, source)
    if hasattr(source, "detach"):
        tensor = source.detach().cpu()
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    return source
