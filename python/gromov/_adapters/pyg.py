"""PyTorch Geometric's Data objects as the arguments of Graph. PyTorch is never imported."""

import math
from itertools import combinations
from typing import Any

import numpy as np
import scipy.sparse

from gromov import _core
from gromov._base.convert import FloatArray, as_rows, type_name
from gromov._base.edges import Edges, as_edge_weights, edges_of_pairs
from gromov._base.measurements import MAX_DENSE_VALUES


class PygData:
    """The nodes and edges of a Data object, without the padding that its masks mark."""

    def __init__(self, data: Any) -> None:
        if not hasattr(data, "edge_index") or not hasattr(data, "num_nodes"):
            raise TypeError(f"data must be a PyTorch Geometric Data object, not {type_name(data)}")
        if getattr(data, "num_graphs", 1) > 1:
            raise ValueError("data is a batch of graphs; convert each of data.to_data_list()")
        self._data = data
        holders = ("edge_index", "adj_t", "adj", "face")
        self._holder = next(filter(self._has, holders), None)
        self._real_nodes, self._real_edges = map(self._mask, ("pad_node_mask", "pad_edge_mask"))
        self._ends = np.empty((0, 2), np.int64)
        self._entries: Any = None
        self._weights: Any = None
        if self._holder == "edge_index":
            self._ends = _rows(self._array("edge_index", "edge_index").T, self._real_edges)
        elif self._holder == "face":
            self._ends = self._sides()
        elif self._holder is not None:
            self._ends, self._entries = _entries(getattr(data, self._holder), self._holder)
            if self._marks_padding(mask := self._mask("mask")):
                self._real_nodes = mask

    def node_arguments(self, features: Any, labels: Any, weights: Any) -> dict[str, Any]:
        if features is None and labels is None and self._has("x"):
            x = self._of_nodes("x", "x")
            if x.size:
                features, labels = (x, None) if x.dtype.kind == "f" else (None, x)
        weights = self._weights if weights is None else weights
        given = {"features": features, "labels": labels, "weights": weights}
        return {argument: self._of_nodes(source, argument) for argument, source in given.items()}

    def edge_arguments(self, labels: Any, features: Any) -> dict[str, Any]:
        given = {"edge_labels": labels, "edge_features": features}
        named = {key: of for key, of in given.items() if of is not None and not _is_nothing(of)}
        return {key: self._of_edges(of, key) for key, of in named.items()}

    def own_edge_data(self) -> dict[str, Any]:
        if self._holder != "edge_index" or not self._has("edge_attr"):
            return {}
        values = np.asarray(self._of_edges("edge_attr", "edge_attr"))
        argument = "edge_features" if values.dtype.kind == "f" else "edge_labels"
        return {argument: values} if values.size else {}

    def strengths(self) -> FloatArray | None:
        has_weights = self._holder == "edge_index" and self._has("edge_weight")
        values = self._of_edges("edge_weight", "edge_weight") if has_weights else self._entries
        if values is None or np.size(values) != len(self._ends):
            return None
        return as_edge_weights(np.ravel(values))

    def cloud(self, structure: str | None) -> Any:
        """The positions, if the structure comes from them."""
        has_only_positions = self._holder is None and self._has("pos")
        if structure in _core.PointMetric.__members__ or (structure is None and has_only_positions):
            return self._of_nodes("pos", "structure")
        return None

    def vertices(self) -> FloatArray | None:
        """The positions, if the edges are the sides of faces."""
        is_mesh = self._holder == "face" and self._has("pos")
        return as_rows(self._of_nodes("pos", "pos"), "pos") if is_mesh else None

    def edges(self, length: Any, edge_data: dict[str, Any]) -> Edges:
        size = self._data.num_nodes if self._real_nodes is None else int(self._real_nodes.sum())
        lengths = self._of_edges(length, "length")
        if lengths is not None and np.shape(lengths)[1:] == (1,):
            lengths = np.ravel(lengths)
        if lengths is None and (vertices := self.vertices()) is not None:
            lengths = np.linalg.norm(np.subtract(*vertices[self._ends.T]), axis=1)
        arcs, _ = edges_of_pairs(self._ends, lengths, size, None, True)
        return arcs._replace(directed=self._holder != "face" and _is_skew(arcs, edge_data))

    def _marks_padding(self, mask: Any) -> bool:
        """ToDense pads at the end, with nodes that have no edges. Other masks only choose nodes."""
        if mask is None or self._holder != "adj" or len(mask) != len(self._data.adj):
            return False
        return bool(mask[: max(mask.sum(), self._ends.max(initial=0) + 1)].all())

    def _sides(self) -> Any:
        """Of triangles, or as in PyG of tetrahedra.

        As in a file, vertices that coincide are joined and share a weight, and one in no face has
        none.
        """
        face, vertices = self._array("face", "face"), self.vertices()
        if face.ndim != 2 or len(face) not in (3, 4):
            raise ValueError(f"face must have 3 or 4 rows, but has shape {face.shape}")
        sides = [face[list(corners)].T for corners in combinations(range(len(face)), 2)]
        if vertices is not None:
            if face.size and not 0 <= face.min() <= face.max() < len(vertices):
                raise ValueError(
                    f"face names a vertex that is not among the {len(vertices)} of pos"
                )
            _, first, group = np.unique(vertices, True, True, axis=0)
            first = first[group.ravel()]
            sides.append(np.column_stack([first, np.arange(len(vertices))]))
            shares = np.isin(first, first[face]) / np.bincount(first)[first]
            self._weights = shares if face.size and shares.min() < 1 else None
        ends = np.unique(np.sort(np.vstack(sides)), axis=0)
        return ends[ends[:, 0] != ends[:, 1]]

    def _of_nodes(self, source: Any, argument: str) -> Any:
        return _rows(self._array(source, argument), self._real_nodes)

    def _of_edges(self, source: Any, argument: str) -> Any:
        if isinstance(source, str) and source == self._holder in ("adj", "adj_t"):
            return self._entries
        return _rows(self._array(source, argument), self._real_edges)

    def _has(self, name: str) -> bool:
        return getattr(self._data, name, None) is not None

    def _mask(self, name: str) -> Any:
        mask = np.asarray(self._array(name, name) if self._has(name) else ())
        return mask if mask.ndim == 1 and mask.dtype == bool else None

    def _array(self, source: Any, argument: str) -> Any:
        if not isinstance(source, str):
            return _as_array(source, argument)
        if not self._has(source):
            raise ValueError(f"{argument}: data has no attribute {source!r}")
        return _as_array(getattr(self._data, source), source)


def _is_nothing(source: Any) -> bool:
    return isinstance(source, list | tuple) and not source


def _rows(values: Any, real: Any) -> Any:
    """ToDense pads only some attributes."""
    if real is None or np.shape(values)[:1] != real.shape or real.all():
        return values
    return values[real] if hasattr(values, "shape") else np.array(values, dtype=object)[real]


def _is_skew(arcs: Edges, edge_data: dict[str, Any]) -> bool:
    """Whether an arc lacks a reverse with the same length and data."""
    turned = arcs._replace(ends=arcs.ends[:, ::-1])
    forward, backward = arcs.distinct_rows(), turned.distinct_rows()
    # Graph reports data of another length.
    columns = [np.asarray(values) for values in edge_data.values() if len(values) == len(arcs.ends)]
    return not np.array_equal(arcs.ends[forward], turned.ends[backward]) or any(
        not np.array_equal(values[forward], values[backward]) for values in (arcs.lengths, *columns)
    )


def _entries(matrix: Any, name: str) -> tuple[Any, Any]:
    """The edges and their values, from what ToDense or ToSparseTensor made."""
    if hasattr(matrix, "coo"):  # A SparseTensor of torch_sparse.
        rows, columns, values = matrix.coo()
    elif len(matrix.shape) < 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"{name} must be square, but has shape {tuple(matrix.shape)}; convert each graph of a "
            "batch alone"
        )
    elif _is_sparse_tensor(matrix):
        entries = matrix.detach().to_sparse_coo().coalesce()
        (rows, columns), values = entries.indices(), entries.values()
    else:
        dense = np.asarray(_as_array(matrix, name))
        rows, columns = np.nonzero(dense.any(axis=tuple(range(2, dense.ndim))))
        values = dense[rows, columns]
    ends = np.column_stack([_as_array(rows, name), _as_array(columns, name)])
    return ends[:, ::-1] if name == "adj_t" else ends, _as_array(values, name)


def _is_sparse_tensor(source: Any) -> bool:
    return str(getattr(source, "layout", "")).startswith("torch.sparse")


def _as_array(source: Any, name: str) -> Any:
    if hasattr(source, "coo") or _is_sparse_tensor(source) or scipy.sparse.issparse(source):
        shape = source.sizes() if hasattr(source, "coo") else source.shape
        if (count := math.prod(shape)) > MAX_DENSE_VALUES:
            raise ValueError(
                f"{name} is sparse, and its {count:,} values are past the limit of "
                f"{MAX_DENSE_VALUES:,} for a dense copy; give fewer columns"
            )
        source = source.toarray() if scipy.sparse.issparse(source) else source.to_dense()
    if hasattr(source, "detach"):
        tensor = source.detach().cpu()
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    return source
