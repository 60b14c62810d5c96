"""One input of `align`, whatever form it came in."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gromov._base.convert import FloatArray
from gromov._base.measurements import Measurements
from gromov._graph.graph import Graph
from gromov._solve.sample import sample
from gromov.io._messages import errors_about
from gromov.io._record import look_up
from gromov.io._table import is_fraction, is_number


@dataclass(frozen=True, eq=False, kw_only=True)
class Specimen:
    """Everything has a row or a value for each node. No recipe writes to any of it.

    Attributes:
        graph: As `read` gives it, but without `measurements`. See `genes.with_common_genes`.
        kind: What it looks like on its own, or None if that is open.
        points: Its coordinates, in any number of dimensions.
        axes: The titles of those, if they come from a table.
        faces: The triangles of a mesh.
        measurements: Its genes or the like, perhaps sparse. Cells without `points` have these, and
            their `graph` has all nodes in one place.
        attributes: What it says of its nodes besides, as lists or as functions that return those.
        categorical: The attributes that are declared to be categories.
        origin: The AnnData, molecule or trimesh behind it, or a protein's `File`.
        rows: The places of its nodes in `origin`, if it has only some.
    """

    graph: Graph
    kind: str | None
    points: FloatArray | None = None
    axes: tuple[str, ...] = ()
    faces: NDArray[np.int64] | None = None
    measurements: Measurements | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict)
    categorical: Collection[str] = ()
    origin: Any = None
    rows: NDArray[np.intp] | None = None

    @property
    def name(self) -> str:
        return str(self.graph.name)

    def __len__(self) -> int:
        return len(self.graph)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"attributes": {k: _listed(of) for k, of in self.attributes.items()}}

    def has(self, attribute: str) -> bool:
        return attribute.casefold() in map(str.casefold, self.attributes)

    def values(self, attribute: str) -> NDArray[Any]:
        """Real numbers with NaN where one is missing, or labels with None.

        Numbers are real if one has a fraction or the file says so, unless they are categorical.
        A name that no attribute has may be that of a gene.
        """
        genes = self.measurements
        if genes and attribute in genes.columns and not self.has(attribute):
            return np.asarray(genes.only([attribute]), np.float64).ravel()
        with errors_about(self.name):
            values = _listed(look_up(self.attributes, attribute, "node attribute"))
            if any(np.ndim(value) for value in values[:1]):
                raise ValueError(
                    f"its node attribute {attribute!r} holds vectors, which are not transferred"
                )
            texts = {value for value in values if isinstance(value, str)} - {"NA"}
            is_real = any(isinstance(v, float) for v in values) or any(map(is_fraction, texts))
            is_categorical = look_up(
                {key: key in self.categorical for key in self.attributes}, attribute, "attribute"
            )
            if is_categorical or not (is_real and all(map(is_number, texts))):
                return np.array(values, dtype=object)
            try:
                return np.array([None if v == "NA" else v for v in values], dtype=np.float64)
            except ValueError as error:
                raise ValueError(f"its node attribute {attribute!r} is unclear: {error}") from None

    def sampled(self, size: int, keep: Collection[Hashable]) -> Self:
        """With `size` well-spread nodes, among them those named in `keep`."""
        names, genes = self.graph.node_names, self.measurements
        with errors_about(self.name):
            first = [k for k, name in enumerate(names) if name in keep]
            graph = sample(self.graph._replace(node_names=None), size, keep=first)
        kept = np.array(graph.node_names)
        return replace(
            self,
            graph=graph._replace(node_names=[names[k] for k in kept]),
            points=None if self.points is None else self.points[kept],
            faces=None,
            measurements=genes and replace(genes, matrix=genes.matrix[kept]),
            attributes={name: _among(of, kept) for name, of in self.attributes.items()},
            rows=kept if self.rows is None else self.rows[kept],
        )


def _listed(attribute: Any) -> list[Any]:
    values = attribute() if callable(attribute) else attribute
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _among(attribute: Any, rows: Sequence[int] | NDArray[np.intp]) -> Any:
    def chosen() -> list[Any]:
        values = _listed(attribute)
        return [values[row] for row in rows]

    return chosen
