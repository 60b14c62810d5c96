"""Many values per node, such as the counts of genes, which stay sparse until they are used."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse

from gromov._base.convert import FloatArray

MAX_DENSE_VALUES = 50_000_000


@dataclass(frozen=True, eq=False)
class Measurements:
    """A dense or sparse matrix with a row per node. A graph takes it as it takes a data frame.

    Attributes:
        columns: Distinct names, or none at all.
    """

    matrix: Any
    columns: tuple[str, ...] = ()

    def only(self, columns: Sequence[str]) -> Self:
        position = {name: k for k, name in enumerate(self.columns)}
        return type(self)(self.matrix[:, [position[name] for name in columns]], tuple(columns))

    def variances(self) -> FloatArray:
        if not scipy.sparse.issparse(self.matrix):
            return np.var(self.matrix, axis=0, dtype=np.float64)
        values = scipy.sparse.csr_array(self.matrix, dtype=np.float64)
        return values.power(2).mean(axis=0) - values.mean(axis=0) ** 2

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> FloatArray:
        if not scipy.sparse.issparse(self.matrix):
            return np.asarray(self.matrix, dtype=dtype)
        return self.matrix.astype(dtype or np.float64).toarray(order="C")

    def within_the_limit(self) -> Self:
        rows, columns = self.matrix.shape
        if scipy.sparse.issparse(self.matrix) and rows * columns > MAX_DENSE_VALUES:
            raise ValueError(
                f"its sparse matrix of {rows:,} × {columns:,} values is past the limit of "
                f"{MAX_DENSE_VALUES:,} for a dense copy; name fewer genes, or an embedding such as "
                "X_pca"
            )
        return self


def made_distinct(names: Iterable[Any]) -> tuple[str, ...]:
    """A repeated name gets -1, -2 and so on, as AnnData's `var_names_make_unique` has it."""
    given = [*map(str, names)]
    taken, repeats, distinct = set(given), Counter[str](), []
    for name in given:
        own = name
        while repeats[name] and (own := f"{name}-{repeats[name]}") in taken:
            repeats[name] += 1
        repeats[name] += 1
        taken.add(own)
        distinct.append(own)
    return tuple(distinct)
