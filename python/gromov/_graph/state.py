"""What a graph holds: how it is built from its arguments, copied and pickled."""

import json
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gromov import _core
from gromov._adapters.molecules import ATOM_LABELS
from gromov._base.convert import FloatArray, as_matrix, as_rows, as_weights, read_only
from gromov._base.edges import Edges
from gromov._graph.columns import Columns, column_names
from gromov._graph.edge_data import EDGE_DATA, STRENGTH, EdgeData, as_edge_data, strengths
from gromov._graph.labels import as_labels, label_codes
from gromov._graph.source import Source, restored_source, stored_source

# Version 2 adds edge data and a molecule's recipe. A graph without those is stored in version 1.
# Version 3 is for the models of a file.
_PICKLE_VERSION = 3


class GraphState:
    """The private half of `Graph`."""

    __slots__ = (
        "_columns",
        "_edge_data",
        "_labels",
        "_model_of",
        "_name",
        "_native",
        "_node_names",
        "_recipe",
        "_source",
        "_weights",
    )

    _columns: dict[str, Columns]  # By argument of `_build`, where its columns have names.
    _edge_data: EdgeData | None
    _labels: NDArray[Any] | None
    _model_of: int | None  # A digest of the file in which it is one of several states of one thing.
    _name: str | None
    _native: _core.Graph
    _node_names: tuple[Hashable, ...] | None
    _recipe: str | None  # Of a molecule: see `molecules.recipe`. A changed copy has none.
    _source: Source
    # As given: normalising the normalised weights again could change their last bits.
    _weights: FloatArray | None

    def __getstate__(self) -> dict[str, Any]:
        arguments = self._arguments()
        source = stored_source(arguments["source"])
        if not self._columns:
            del arguments["columns"]
        if self._edge_data:
            arguments["edge_list"] = tuple(self._edge_data.edges)
        if self._recipe:
            arguments["recipe"] = self._recipe
        version = 2 if self._edge_data or self._recipe else 1
        if self._model_of is not None:
            version, arguments["model_of"] = 3, self._model_of
        return {"version": version, **arguments, "source": source}

    def __setstate__(self, state: dict[str, Any]) -> None:
        arguments = dict(state)
        if (version := arguments.pop("version")) > _PICKLE_VERSION:
            raise ValueError(
                f"this graph was stored in format {version}; upgrade gromov to read it"
            )
        if "edge_list" in arguments:
            arguments["edge_list"] = Edges(*arguments["edge_list"])
        recipe, model_of = arguments.pop("recipe", None), arguments.pop("model_of", None)
        self._build(restored_source(arguments.pop("source")), **arguments)
        self._recipe, self._model_of = recipe, model_of

    @property
    def _edges(self) -> Edges | None:
        return self._source.edges

    @property
    def _recipe_keywords(self) -> dict[str, Any]:
        """Empty without a recipe."""
        return json.loads(self._recipe) if self._recipe else {}

    @property
    def _has_preset_labels(self) -> bool:
        return self._recipe_keywords.get("labels") == [*ATOM_LABELS]

    @property
    def _has_strengths(self) -> bool:
        return self._columns.get("edge_features") == STRENGTH

    def _with_edge_weights(self, weights: FloatArray | None) -> Self:
        """With a weight for each of its edges as their features, unless those say nothing."""
        if weights is None or self._edges is None:
            return self
        if (totals := strengths(self._edges, weights, self._source.is_multigraph)) is None:
            return self
        columns = self._columns | {"edge_features": STRENGTH}
        return self._replace(edge_features=totals, columns=columns)

    def _replace(self, **changes: Any) -> Self:
        """A copy with other arguments of `_build`. Replaced data loses its column names."""
        kept = {data: names for data, names in self._columns.items() if data not in changes}
        arguments: dict[str, Any] = self._arguments() | {"columns": kept} | changes
        copy = type(self).__new__(type(self))._build(**arguments)
        copy._model_of = self._model_of
        return copy

    def _arguments(self) -> dict[str, Any]:
        """What `_build` needs to make this graph again bit for bit."""
        is_matrix, features = self._source.structure == "matrix", self._native.features
        return {
            "source": self._native.structure() if is_matrix else self._source,
            "features": features if features.size else None,
            "labels": self._labels,
            "weights": self._weights,
            "name": self._name,
            "node_names": self._node_names,
            "columns": self._columns,
            **dict(zip(("edge_list", *EDGE_DATA), self._edge_data or (), strict=False)),
        }

    def _build(
        self,
        source: Source | ArrayLike,
        features: ArrayLike | None,
        labels: ArrayLike | None,
        weights: ArrayLike | None,
        name: str | None,
        node_names: Iterable[Hashable] | None,
        columns: dict[str, Columns] | None = None,
        *,
        edge_labels: ArrayLike | None = None,
        edge_features: ArrayLike | None = None,
        edge_list: Edges | None = None,
    ) -> Self:
        """`source` may be the structure matrix, of which only the extension keeps a copy. The edge
        data belongs to `edge_list`, or by default to the source's edges."""
        self._name, self._recipe = None if name is None else str(name), None
        self._model_of = None
        graph = "" if name is None else f"graph {self._name!r}: "
        found = {"features": column_names(features), "labels": column_names(labels)}
        found |= zip(EDGE_DATA, map(column_names, (edge_labels, edge_features)), strict=True)
        self._columns = (columns or {}) | {data: names for data, names in found.items() if names}
        self._labels = None if labels is None else read_only(as_labels(labels, f"{graph}labels"))
        self._weights = None if weights is None else as_weights(weights, f"{graph}weights").copy()
        rows = np.empty((0, 0)) if features is None else as_rows(features, f"{graph}features")
        if features is not None and rows.size == 0:
            raise ValueError(f"{graph}features is empty: its shape is {rows.shape}")
        codes = np.empty((0, 0), np.int64) if self._labels is None else label_codes(self._labels)
        nodes = _core.NodeData(
            features=rows,
            labels=codes,
            weights=as_weights(self._weights, "weights"),
            name=(self._name or "").encode(errors="replace").decode(),
        )
        if isinstance(source, Source):
            if source.edges is None or source.points is not None:
                points = read_only(as_rows(source.points, f"{graph}points").copy())
                source = replace(source, points=points)
            self._source, self._native = source, source.native(nodes)
        else:
            self._source = Source()
            self._native = _core.Graph(as_matrix(source, f"{graph}structure"), nodes)
        carriers = edge_list or self._edges
        self._edge_data = as_edge_data(carriers, edge_labels, edge_features, graph)
        if carriers and carriers is self._edges and len(carriers.ends) == 0:
            self._edge_data = None
        if self._edge_data:
            if (size := self._edge_data.edges.size) != len(self._native):
                raise ValueError(
                    f"{graph}the edge data is for {size} nodes, not {len(self._native)}"
                )
            self._native = self._edge_data.added_to(self._native)
        return self._name_nodes(node_names)

    def _name_nodes(self, node_names: Iterable[Hashable] | None) -> Self:
        """The last step of building, which is cheaper than a `_replace` of the names."""
        self._node_names = None if node_names is None else tuple(node_names)
        if self._node_names is not None and len(self._node_names) != len(self._native):
            graph = "" if self._name is None else f"graph {self._name!r}: "
            raise ValueError(
                f"{graph}node_names has {len(self._node_names)} entries "
                f"for {len(self._native)} nodes"
            )
        return self
