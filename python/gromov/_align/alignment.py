"""The result of `align`."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from gromov._align import saving
from gromov._align.aligned import moved_points, stack_of
from gromov._align.consensus import consensus
from gromov._align.recipe import Outcome, Pair
from gromov._align.specimen import Specimen
from gromov._base.convert import FloatArray, as_floats
from gromov._base.markup import MOST_ROWS, card, first_rows, shown, table
from gromov._graph.graph import Graph
from gromov._solve.plan_uses import transfer
from gromov.io._messages import listed
from gromov.io._options import StrPath
from gromov.plot._style import matplotlib


class Alignment:
    """How the inputs of `align` correspond. The last input is the reference, and stays in place.

    `plan`, `partners`, `confidence` and `scores` are those of the first input with the second.
    Where a method takes `of`, that is an input's position or name.

    Attributes:
        options: The keywords of `align` that were chosen. With the same inputs, landmarks and
            options of reading, they repeat the result.
    """

    def __init__(
        self,
        specimens: Sequence[Specimen],
        outcome: Outcome,
        options: dict[str, Any],
        attributes: Sequence[str],
        inputs: Sequence[Path],
    ) -> None:
        self._specimens, self._outcome = specimens, outcome
        self._attributes, self._inputs = attributes, inputs
        self.options = options

    @property
    def names(self) -> list[str]:
        return [each.name for each in self._specimens]

    @property
    def pairs(self) -> Sequence[Pair]:
        """`plan`, `partners`, `confidence` and `scores` of each input with the next."""
        return self._outcome.pairs

    @property
    def plans(self) -> list[scipy.sparse.csr_array]:
        return [pair.plan for pair in self.pairs]

    @property
    def plan(self) -> scipy.sparse.csr_array:
        """A row for each node of a, in the order given, and a column for each node of b."""
        return self.pairs[0].plan

    @property
    def partners(self) -> NDArray[np.intp]:
        """For each node of a, its partner's position in b, or -1."""
        return self.pairs[0].partners

    @property
    def confidence(self) -> FloatArray:
        """For each node of a, from 0 to 1. It is low without a counterpart, or with several."""
        return self.pairs[0].confidence

    @property
    def scores(self) -> dict[str, Any]:
        """Figures by name: "overlap", "related", and others that depend on the kind."""
        return self.pairs[0].scores

    @cached_property
    def stack(self) -> list[FloatArray] | None:
        """The coordinates of every input, laid on the last. None if there is no motion."""
        return moved_points(self._specimens, self._outcome)

    @property
    def points(self) -> FloatArray | None:
        """The coordinates of a, laid on the last input. None if there is no motion."""
        return None if self.stack is None else self.stack[0]

    @property
    def embedding(self) -> Sequence[FloatArray] | None:
        """For cells, the coordinates of every input in one joint space."""
        return self._outcome.embedding

    def apply(self, points: ArrayLike, *, of: int | str = 0) -> FloatArray:
        """Moves other points, given in an input's coordinates, as that input was moved."""
        motions, k = self._outcome.motions, self._position(of)
        if motions is None:
            raise ValueError("this alignment moves no coordinates")
        given, width = as_floats(points, "points"), len(motions[0].translation)
        if given.shape[-1:] != (width,):
            raise ValueError(f"points has shape {given.shape}, but needs {width} coordinates each")
        rows = given.reshape(-1, width)
        return (motions[k](rows) if k < len(motions) else rows.copy()).reshape(given.shape)

    def transfer(self, values: str | ArrayLike, *, of: int | str = 0) -> Any:
        """Carries values of the last input to another, as `gromov.transfer` does.

        Args:
            values: The name of a node attribute or of a gene, or a value or row for each node.
        """
        carried = self._values(values) if isinstance(values, str) else values
        for pair in reversed(self.pairs[self._position(of) :]):
            carried = transfer(pair.plan, carried)
        return carried

    def consensus(self) -> Graph:
        """The last input, with each node's features averaged over its counterparts in all inputs.

        Tissue keeps its places. Other points become the mean of their counterparts.
        """
        return consensus(self._specimens, self.pairs, self.stack, self.options["kind"])

    def plot(self, values: str | ArrayLike | None = None) -> Any:
        """A Matplotlib figure of the inputs, with partners in one colour, and of all together.

        Args:
            values: What to colour by instead, as in `transfer`.
        """
        values = next(iter(self._attributes), None) if values is None else values
        if values is None or isinstance(values, str):
            colours = {values: self._values(values)} if values else {}
        else:
            given = np.asarray(values)
            colours = {"values": given if given.dtype.kind == "f" else given.astype(object)}
        figure = matplotlib("pyplot").figure(layout="constrained")
        draw = self._outcome.draw or saving.draw
        draw(figure, stack_of(self._specimens, self._outcome, colours))
        return figure

    def save(self, folder: StrPath) -> list[Path]:
        """Writes the tables, the summary, the picture and the inputs' own formats: all or none."""
        values = {name: self._values(name) for name in self._attributes}
        stack = stack_of(self._specimens, self._outcome, values)
        place = Path(folder).expanduser()
        return saving.save(place, stack, self.options, self._outcome, self._inputs)

    def _values(self, name: str) -> NDArray[Any]:
        return self._specimens[-1].values(name)

    def _position(self, of: int | str) -> int:
        places: Mapping[Any, int] = {
            key: k
            for k, name in enumerate(self.names)
            for key in (k, k - len(self._specimens), name)
        }
        if of not in places:
            raise ValueError(f"of must be a position among {listed(self.names)}, or one of those")
        return places[of]

    def __repr__(self) -> str:
        scores = ", ".join(f"{name} {shown(value)}" for name, value in self.scores.items())
        return f"<Alignment of {listed(self.names)} as {self.options['kind']}: {scores}>"

    def _repr_html_(self) -> str:
        a, b = (each.graph.node_names for each in self._specimens[:2])
        rows = (
            [shown(a[i]), shown(b[j]) if j >= 0 else "none", f"{self.confidence[i]:.2f}"]
            for i, j in enumerate(self.partners[:MOST_ROWS])
        )
        facts = {"inputs": listed(self.names), "kind": self.options["kind"], **self.scores}
        header = [*map(shown, self.names[:2]), "confidence"]
        partners = table(first_rows("partners", len(a)), header, rows)
        return card("Alignment", {name: shown(value) for name, value in facts.items()}, partners)
