"""What a graph takes from an AnnData object. The package itself is not imported."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov._base.convert import FloatArray, type_name
from gromov._base.measurements import Measurements, made_distinct

_MOST_LISTED = 12


def arguments(adata: Any, coordinates: Any, features: Any, labels: Any, weights: Any) -> Any:
    """Those of `Graph.from_points`. Each of the four gives names or the values themselves."""
    if not hasattr(adata, "obsm"):
        raise TypeError(f"adata must be an AnnData object, not {type_name(adata)}")
    if coordinates is None or _is_names(coordinates):
        coordinates = default_coordinates(adata) if coordinates is None else _as_names(coordinates)
        features = default_features(adata, coordinates) if features is None else features
        coordinates = points(adata, coordinates)
    elif features is None:
        features = default_features(adata, [])
    if _is_names(features):
        names = _as_names(features)
        features = measurements(adata, names).within_the_limit() if names else None
    return {
        "points": coordinates,
        "features": features,
        "labels": _from_obs(adata, labels),
        "weights": _from_obs(adata, weights),
        "node_names": adata.obs_names.tolist(),
    }


def default_coordinates(adata: Any) -> list[str]:
    if "spatial" in adata.obsm:
        return ["spatial"]
    if {"x", "y"} <= set(adata.obs):
        return [axis for axis in "xyz" if axis in adata.obs]
    raise ValueError(
        "it has no coordinates in obsm['spatial'] or in the columns x and y of obs; name them with "
        f"the option coordinates, among {_contents(adata)}"
    )


def default_features(adata: Any, coordinates: Sequence[str]) -> list[str]:
    return [] if adata.X is None or not adata.n_vars or "X" in coordinates else ["X"]


def points(adata: Any, names: Sequence[str]) -> FloatArray:
    values = np.asarray(measurements(adata, names).within_the_limit(), dtype=np.float64)
    for row in np.flatnonzero(~np.isfinite(values).all(axis=1))[:1]:
        raise ValueError(f"the coordinates of {adata.obs_names[row]!r} are NaN or infinite")
    return values


def measurements(adata: Any, names: Sequence[str]) -> Measurements:
    """X, a layer or an entry of obsm by its name, or else genes and columns of obs."""
    genes = made_distinct(adata.var_names)
    if len(names) == 1:
        (name,) = names
        if name == "X" and adata.X is not None:
            return Measurements(_in_memory(adata.X), genes)
        if name in adata.layers:
            return Measurements(_in_memory(adata.layers[name]), genes)
        if name in adata.obsm:
            values = adata.obsm[name]
            columns = made_distinct(getattr(values, "columns", ()))
            return Measurements(_in_memory(values), columns)
    known = set(genes) if adata.X is not None else set()
    for name in (name for name in names if name not in known and name not in adata.obs):
        raise ValueError(f"it has no gene or column {name!r}; it has {_contents(adata)}")
    wanted = [name for name in names if name not in adata.obs]
    of_genes = Measurements(_in_memory(adata.X), genes).only(wanted) if wanted else None
    if of_genes is not None and len(wanted) == len(names):
        return of_genes
    values = {} if of_genes is None else dict(zip(wanted, np.asarray(of_genes).T, strict=True))
    in_order = [values[name] if name in values else _obs_numbers(adata, name) for name in names]
    return Measurements(np.column_stack(in_order), tuple(names))


def obs_values(adata: Any, name: str) -> list[Any]:
    """In built-in types, with None where a value is missing."""
    column = adata.obs[name]
    return [None if lacks else v for v, lacks in zip(column.tolist(), column.isna(), strict=True)]


def _obs_numbers(adata: Any, name: str) -> FloatArray:
    try:
        return np.array(obs_values(adata, name), dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"the column {name!r} of obs holds no numbers") from None


def _from_obs(adata: Any, names: Any) -> Any:
    if not _is_names(names) or _are_values(adata, names):
        return names
    columns: list[NDArray[Any]] = []
    for name in _as_names(names):
        if name not in adata.obs:
            raise ValueError(f"obs has no column {name!r}; it has {_listed(adata.obs) or 'none'}")
        if None in (values := obs_values(adata, name)):
            raise ValueError(f"{adata.obs_names[values.index(None)]!r} has no {name!r}")
        columns.append(np.array(values, dtype=object if len(_as_names(names)) > 1 else None))
    return np.column_stack(columns) if len(columns) > 1 else next(iter(columns), None)


def _are_values(adata: Any, names: Any) -> bool:
    """A list with a text for each node may be the labels themselves."""
    fits = not isinstance(names, str) and len(names) == adata.n_obs
    return fits and not all(name in adata.obs for name in names)


def _in_memory(matrix: Any) -> Any:
    """Also of an object that is backed by its file."""
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    if scipy.sparse.issparse(matrix):
        return scipy.sparse.csr_array(matrix)
    return np.asarray(matrix).reshape(matrix.shape[0], -1)


def _is_names(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) or type(value).__name__ == "Index"
    return isinstance(value, str) or (is_list and all(isinstance(name, str) for name in value))


def _as_names(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _contents(adata: Any) -> str:
    parts = {"obsm": adata.obsm, "layers": filter(None, adata.layers), "obs": adata.obs}
    found = [f"{part}: {names}" for part, keys in parts.items() if (names := _listed(keys))]
    return "; ".join(["X"] * (adata.X is not None) + found) or "nothing else"


def _listed(keys: Iterable[Any]) -> str:
    names = [*map(str, keys)]
    return ", ".join(names[:_MOST_LISTED]) + ", …" * (len(names) > _MOST_LISTED)
