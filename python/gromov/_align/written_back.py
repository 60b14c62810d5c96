"""AnnData objects with what an alignment adds to them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gromov._align.aligned import Aligned
from gromov._align.recipe import main_partners
from gromov._base.extras import import_extra


def anndata_writers(stack: Sequence[Aligned]) -> dict[int, Callable[[Path], None]]:
    """By position, for each specimen that came from one."""
    others = [*stack[1:], stack[-2]]
    return {
        k: partial(_write, own, other)
        for k, (own, other) in enumerate(zip(stack, others, strict=True))
        if hasattr(own.specimen.origin, "obsm")
    }


def _write(own: Aligned, other: Aligned, path: Path) -> None:
    pandas, specimen = import_extra("pandas", "cells"), own.specimen
    adata = specimen.origin if specimen.rows is None else specimen.origin[specimen.rows]
    adata = adata.to_memory(copy=True)
    names = other.specimen.graph.node_names
    partners = [None if k < 0 else str(names[k]) for k in main_partners(own.plan)]
    adata.obs["partner"] = pandas.Categorical(partners)
    adata.obs["partner_confidence"] = own.confidence
    for name, values in own.values.items() if own.pair else ():
        adata.obs[f"transferred_{name}"] = _column(pandas, values)
    if own.moved is not None:
        adata.obsm["spatial_aligned"] = own.moved
    if own.embedding is not None:
        adata.obsm["X_aligned"] = np.asarray(own.embedding)
    # Without this, AnnData refuses the strings of pandas 3, which its older releases cannot read.
    with import_extra("anndata", "cells").settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(path)


def _column(pandas: Any, values: Any) -> Any:
    if values.dtype != object:
        return values
    is_mixed = len({type(value) for value in values} - {type(None)}) > 1
    return pandas.Categorical([str(v) if is_mixed and v is not None else v for v in values])
