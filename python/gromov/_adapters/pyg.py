"""PyTorch Geometric's Data objects as the arguments of Graph. PyTorch is never imported."""

from typing import Any

import numpy as np

from gromov import _core
from gromov._base.convert import type_name
from gromov._base.edges import Edges, edges_of_pairs


def node_arguments(data: Any, features: Any, labels: Any, weights: Any) -> dict[str, Any]:
    if not hasattr(data, "edge_index") or not hasattr(data, "num_nodes"):
        raise TypeError(f"data must be a PyTorch Geometric Data object, not {type_name(data)}")
    if getattr(data, "num_graphs", 1) > 1:
        raise ValueError("data is a batch of graphs; convert each of data.to_data_list()")
    x = _values(data, getattr(data, "x", None), "x")
    if features is None and labels is None and x is not None and x.size:
        features, labels = (x, None) if x.dtype.kind == "f" else (None, x)
    given = {"features": features, "labels": labels, "weights": weights}
    return {argument: _values(data, source, argument) for argument, source in given.items()}


def points(data: Any, structure: str | None) -> Any:
    """The positions, if the structure comes from them."""
    has_edges = data.edge_index is not None or _adjacency_name(data) is not None
    has_only_positions = not has_edges and getattr(data, "pos", None) is not None
    if structure in _core.PointMetric.__members__ or (structure is None and has_only_positions):
        return _values(data, "pos", "structure")
    return None


def edge_arguments(data: Any, labels: Any, features: Any) -> dict[str, Any]:
    given = {"edge_labels": labels, "edge_features": features}
    return {key: _values(data, source, key) for key, source in given.items() if source is not None}


def edges(data: Any, length: Any, edge_data: dict[str, Any]) -> Edges:
    if data.edge_index is None and (name := _adjacency_name(data)):
        rows, columns, values = _entries(getattr(data, name))
        index = np.stack([columns, rows] if name == "adj_t" else [rows, columns])
        if isinstance(length, str) and length == name:
            length = values
    else:
        index = _values(data, data.edge_index, "edge_index")
    lengths = _values(data, length, "length")
    if lengths is not None and np.shape(lengths)[1:] == (1,):
        lengths = np.ravel(lengths)
    arcs, _ = edges_of_pairs([] if index is None else index.T, lengths, data.num_nodes, None, True)
    turned = arcs._replace(ends=arcs.ends[:, ::-1])
    forward, backward = arcs.distinct(), turned.distinct()
    same_ends = np.array_equal(forward.ends, backward.ends)
    is_symmetric = same_ends and np.array_equal(forward.lengths, backward.lengths)
    for values in map(np.asarray, edge_data.values()):
        if is_symmetric and len(values) == len(arcs.ends):  # Graph reports another length.
            is_symmetric = np.array_equal(
                values[arcs.distinct_rows()], values[turned.distinct_rows()]
            )
    return arcs._replace(directed=not is_symmetric)


def _adjacency_name(data: Any) -> str | None:
    """The transforms ToSparseTensor and ToDense put a matrix in the place of `edge_index`."""
    return next((name for name in ("adj_t", "adj") if getattr(data, name, None) is not None), None)


def _entries(matrix: Any) -> tuple[Any, Any, Any]:
    """The rows, columns and values of a matrix that is dense, or sparse in any layout."""
    if hasattr(matrix, "coo"):  # A SparseTensor of torch_sparse.
        rows, columns, values = matrix.coo()
    elif hasattr(matrix, "layout") and str(matrix.layout) != "torch.strided":
        entries = matrix.detach().to_sparse_coo().coalesce()
        (rows, columns), values = entries.indices(), entries.values()
    else:
        dense = np.asarray(_as_array(matrix))
        rows, columns = np.nonzero(dense.any(axis=tuple(range(2, dense.ndim))))
        values = dense[rows, columns]
    return _as_array(rows), _as_array(columns), _as_array(values)


def _values(data: Any, source: Any, argument: str) -> Any:
    if isinstance(source, str):
        if getattr(data, source, None) is None:
            raise ValueError(f"{argument}: data has no attribute {source!r}")
        source = getattr(data, source)
    return _as_array(source)


def _as_array(source: Any) -> Any:
    if hasattr(source, "detach"):
        tensor = source.detach().cpu()
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    return source
