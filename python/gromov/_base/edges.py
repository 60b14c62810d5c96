"""Edges as users give them, as arrays of node positions and lengths."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov._base.convert import FloatArray, as_flag, as_floats, as_integer, as_matrix


class Edges(NamedTuple):
    size: int
    ends: NDArray[np.int32]
    lengths: FloatArray
    directed: bool

    def distinct(self, parallel: bool = False) -> "Edges":
        """Each edge once, with its least length.

        With `parallel`, an edge stays as often as it is listed from the same end.
        """
        rows = self.distinct_rows(parallel)
        return self._replace(ends=self._ordered_ends()[rows], lengths=self.lengths[rows])

    def distinct_rows(self, parallel: bool = False) -> NDArray[np.intp]:
        """Where those are among the edges."""
        shortest_first = np.argsort(self.lengths, kind="stable")
        keys = self._ordered_ends()[shortest_first]
        if parallel:
            keys = np.column_stack([keys, _earlier_copies(self.ends[shortest_first])])
        return shortest_first[np.unique(keys, axis=0, return_index=True)[1]]

    def has_repeats(self) -> bool:
        """Whether an edge is listed twice from the same end."""
        return len(set(_codes(self.ends).tolist())) < len(self.ends)

    def _ordered_ends(self) -> NDArray[np.int32]:
        return self.ends if self.directed else np.sort(self.ends, axis=1)

    def adjacency(self) -> scipy.sparse.csr_array:
        _, ends, lengths, _ = self
        if not self.directed:
            ends, lengths = np.vstack([ends, ends[:, ::-1]]), np.tile(lengths, 2)
        _, ends, lengths, _ = Edges(self.size, ends, lengths, directed=True).distinct()
        return scipy.sparse.csr_array((lengths, tuple(ends.T)), shape=(self.size, self.size))


def _codes(ends: NDArray[np.int32]) -> NDArray[np.int64]:
    return np.ascontiguousarray(ends, np.int32).view(np.int64).ravel()


def _earlier_copies(ends: NDArray[np.int32]) -> NDArray[np.intp]:
    codes = _codes(ends)
    order = np.argsort(codes, kind="stable")
    copies = np.empty_like(order)
    copies[order] = np.arange(len(order)) - np.searchsorted(codes[order], codes[order])
    return copies


def as_edge_weights(values: Any) -> FloatArray | None:
    """With 1 for each that is missing. None unless they are finite numbers."""
    if not isinstance(values, np.ndarray):
        values = [1 if value is None else value for value in values]
    try:
        weights = np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return None
    return weights if weights.ndim == 1 and np.isfinite(weights).all() else None


def shows_direction(ends: NDArray[np.integer], weights: FloatArray | None) -> bool:
    """Whether a list has some edges both ways, but not all of them with the same weight."""
    ends = ends.astype(np.int64)
    size = int(ends.max(initial=0)) + 1
    is_arc = ends[:, 0] != ends[:, 1]
    arcs, arc_of = np.unique(ends[is_arc] @ [size, 1], return_inverse=True)
    reverses = arcs % size * size + arcs // size
    has_reverse = np.isin(reverses, arcs)
    if weights is None or not has_reverse.all():
        return bool(has_reverse.any() and not has_reverse.all())
    totals = np.bincount(arc_of, weights[is_arc], len(arcs))
    return not np.array_equal(totals, totals[np.searchsorted(arcs, reverses)])


def edges_of_adjacency(adjacency: Any, directed: bool | None = None) -> Edges:
    if not scipy.sparse.issparse(adjacency):
        adjacency = as_matrix(adjacency, "adjacency")
    if adjacency.ndim != 2 or adjacency.shape[0] != adjacency.shape[1]:
        raise ValueError(f"adjacency must be square, but has shape {adjacency.shape}")
    matrix = scipy.sparse.csr_array(adjacency, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    is_skew = (matrix != matrix.T).nnz > 0
    directed = is_skew if directed is None else as_flag(directed, "directed")
    entries = matrix.tocoo() if directed or is_skew else scipy.sparse.triu(matrix, format="coo")
    ends = np.column_stack([entries.row, entries.col]).astype(np.int32)
    return Edges(matrix.shape[0], ends, as_floats(entries.data, "adjacency"), directed)


def edges_of_pairs(
    pairs: Any,
    lengths: Any,
    size: int | None,
    node_names: Sequence[Hashable] | None,
    directed: bool,
) -> tuple[Edges, Sequence[Hashable] | None]:
    """The edges, and the node names, which are found from the pairs where those are not numbers."""
    pairs = np.asarray(pairs) if hasattr(pairs, "__array__") else list(pairs)
    ends = _positions(pairs) if node_names is None else None
    if ends is None:
        ends, node_names = _look_up(pairs, node_names)
    if size is None:
        size = int(ends.max(initial=-1)) + 1 if node_names is None else len(node_names)
    lengths = np.ones(len(ends)) if lengths is None else as_floats(lengths, "lengths").copy()
    if lengths.shape != (len(ends),):
        raise ValueError(f"lengths has shape {lengths.shape} for {len(ends)} edges")
    return Edges(as_integer(size, "size"), ends, lengths, as_flag(directed, "directed")), node_names


def _positions(pairs: Any) -> NDArray[np.int32] | None:
    """The pairs as node positions, or None if they hold anything but whole numbers."""
    if len(pairs) == 0:
        return np.empty((0, 2), dtype=np.int32)
    try:
        array = np.asarray(pairs)
    except ValueError:
        return None
    if array.dtype.kind not in "iuf" or array.shape[1:] != (2,):
        return None
    wrong = ~((array >= 0) & (array < 2**31 - 1) & (array == np.floor(array)))
    if wrong.any():
        raise ValueError(
            f"edges[{np.argwhere(wrong)[0, 0]}] holds {array[wrong][0]}, which is no node "
            "position; give node_names to use numbers as names"
        )
    return np.array(array, dtype=np.int32, order="C")


def _look_up(
    pairs: Any, node_names: Sequence[Hashable] | None
) -> tuple[NDArray[np.int32], Sequence[Hashable]]:
    position = {name: k for k, name in enumerate(() if node_names is None else node_names)}
    if node_names is not None and len(position) < len(node_names):
        raise ValueError("node_names holds a name twice, so edges cannot refer to it")
    ends = np.empty((len(pairs), 2), dtype=np.int32)
    for k, pair in enumerate(pairs.tolist() if isinstance(pairs, np.ndarray) else pairs):
        if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError(f"edges[{k}] is {pair!r}, not a pair of nodes; lengths go in lengths=")
        for side, name in enumerate(pair):
            if node_names is not None and name not in position:
                raise ValueError(f"edges[{k}] names {name!r}, which is not in node_names")
            ends[k, side] = position.setdefault(name, len(position))
    return ends, tuple(position)
