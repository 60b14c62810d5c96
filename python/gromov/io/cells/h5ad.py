"""AnnData's .h5ad: cells or spots as points, with their genes as features."""

import io
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gromov._adapters import anndata
from gromov._base.extras import import_extra
from gromov.io._format import Format
from gromov.io._members import Member
from gromov.io._messages import counted, listed
from gromov.io._options import Options
from gromov.io._record import Record
from gromov.io.cells.slides import each_slide

_EMBEDDINGS = ("X_pca", "X_lsi")


def read_h5ad(member: Member, options: Options) -> Iterator[Record]:
    yield from anndata_records(_load(member), options)


def anndata_records(adata: Any, options: Options) -> Iterator[Record]:
    if not adata.n_obs:
        raise ValueError("it has no cells")
    coordinates = options.coordinates or _default_coordinates(adata, options)
    points = anndata.points(adata, coordinates) if coordinates else None
    record = Record(
        adata.n_obs,
        points=points,
        node_names=adata.obs_names.tolist(),
        node_attributes=anndata.obs_columns(adata),
        categorical=[str(name) for name, kind in adata.obs.dtypes.items() if kind == "category"],
        is_embedding=not (coordinates and anndata.lie_on_slides(adata, coordinates)),
        origin=adata,
    )
    if points is not None:
        record.notes.append(f"{counted(points.shape[1], 'coordinate')} from {listed(coordinates)}")
    features = options.features
    if features is None:
        features = anndata.default_features(adata, coordinates)
    if features:
        record.measurements = anndata.measurements(adata, features)
        record.notes.append(f"features from {listed(features, 5)}")
    others = [name for name in (*adata.layers, *adata.obsm) if name]
    others += ["raw"] * (adata.raw is not None)
    used = {name.split(":")[-1].lstrip(".") for name in (*coordinates, *features)}
    if unused := [name for name in others if name not in used]:
        record.notes.append(f"not used: {listed(unused, 5)}")
    if features and not adata.var_names.is_unique:
        record.notes.append("a gene whose name repeats got -1, -2 and so on")
    libraries = anndata.libraries(adata)
    for slide in [record] if record.is_embedding else each_slide(record, options, libraries):
        for name, uses in Counter(slide.node_names or ()).most_common(1):
            slide.doubts += [f"several cells are named {name!r}"] * (uses > 1)
        yield slide


def _default_coordinates(adata: Any, options: Options) -> list[str]:
    try:
        return anndata.default_coordinates(adata)
    except ValueError:
        if not options.needs_no_places:
            raise
    embeddings = [key for key in _EMBEDDINGS if key in adata.obsm][:1]
    if embeddings or (options.features != [] and anndata.default_features(adata, [])):
        return embeddings
    return anndata.default_coordinates(adata)


def _load(member: Member) -> Any:
    library, data = import_extra("anndata", "cells"), member.bytes()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About older layouts, and names that repeat.
            return library.read_h5ad(io.BytesIO(data))
    except MemoryError:
        raise
    except Exception as error:  # AnnData's errors have no common base.
        cause = str(error).partition("\n")[0]
        raise ValueError(f"it cannot be read as AnnData: {cause}") from None


H5AD = Format("h5ad", "h5ad", read_h5ad, takes=["coordinates"])
