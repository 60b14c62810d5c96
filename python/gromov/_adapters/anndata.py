"""What a graph takes from an AnnData object. The package itself is not imported."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from gromov._adapters.slides import slides_among
from gromov._base.convert import FloatArray, type_name
from gromov._base.measurements import Measurements, made_distinct

_MOST_LISTED = 12
_PLACES = {"layers": "a layer", "obsm": "a key of obsm", "obs": "a column of obs", "var": "a gene"}
_OF_EMBEDDINGS = re.compile(
    r"^X_(?!.*(spa|coor|xy|pos|loc|cent|pix|um$))|umap|t.?sne|pca|pc.?\d|latent|emb", re.I
)


def arguments(adata: Any, coordinates: Any, features: Any, labels: Any, weights: Any) -> Any:
    """Those of `Graph.from_points`. Each of the four gives names or the values themselves."""
    if not hasattr(adata, "obsm"):
        raise TypeError(f"adata must be an AnnData object, not {type_name(adata)}")
    if coordinates is None or _is_names(coordinates):
        axes = default_coordinates(adata) if coordinates is None else _as_names(coordinates)
        features = default_features(adata, axes) if features is None else features
        coordinates = points(adata, axes)
        if lie_on_slides(adata, axes):
            _require_one_slide(adata, coordinates.shape[1], [features, labels, weights])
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
    chosen = measurements(adata, names, are_coordinates=True)
    values = np.asarray(chosen.within_the_limit(), dtype=np.float64)
    for row in np.flatnonzero(~np.isfinite(values).all(axis=1))[:1]:
        raise ValueError(f"the coordinates of {adata.obs_names[row]!r} are NaN or infinite")
    return values


def lie_on_slides(adata: Any, coordinates: Sequence[str]) -> bool:
    """Whether they are places in tissue. An embedding such as X_pca is shared by all samples."""
    keys = [name.split(":")[-1] for name in coordinates]
    return all((k in adata.obs or k in adata.obsm) and not _OF_EMBEDDINGS.search(k) for k in keys)


def libraries(adata: Any) -> list[str]:
    """The slides whose images Scanpy and Squidpy keep."""
    images = adata.uns.get("spatial")
    return [*images] if isinstance(images, Mapping) else []


def obs_columns(adata: Any) -> dict[str, Callable[[], list[Any]]]:
    return {str(name): partial(obs_values, adata, name) for name in adata.obs}


def _require_one_slide(adata: Any, dimensions: int, options: Sequence[Any]) -> None:
    used = {name for option in options if _is_names(option) for name in _as_names(option)}
    free = {name: of for name, of in obs_columns(adata).items() if name not in used}
    columns, slides = slides_among(free, dimensions, libraries(adata))
    if slides:
        raise ValueError(
            f"obs[{columns[0]!r}] divides it into {len(slides)} slides ({_listed(slides)}), each "
            f"with its own coordinates; give one, as in adata[adata.obs[{columns[0]!r}] == ...], "
            "or give the values as coordinates if the slides share them"
        )


def measurements(
    adata: Any, names: Sequence[str], *, are_coordinates: bool = False
) -> Measurements:
    """X, raw, a layer or an entry of obsm by its name, or else genes and columns of obs.

    A name may start with its place, as in obs:CD4. One that fits several places must, unless it
    names coordinates, which are rather columns than genes.
    """
    genes = {"var": _genes_of(adata), "raw": _genes_of(adata.raw)}
    contents: dict[str, Any] = {"obs": adata.obs, **genes}
    if len(names) == 1:
        if names[0] == "X" and adata.X is not None:
            return Measurements(_in_memory(adata.X), tuple(genes["var"]))
        if adata.raw is not None and names[0] in {"raw", ".raw"} - {*adata.layers, *adata.obsm}:
            return Measurements(_in_memory(adata.raw.X), tuple(genes["raw"]))
        contents = {"layers": adata.layers, "obsm": adata.obsm, **contents}
    found = [_located(adata, name, contents, are_coordinates) for name in names]
    place, key = found[0]
    if place == "layers":
        return Measurements(_in_memory(adata.layers[key]), made_distinct(adata.var_names))
    if place == "obsm":
        values = adata.obsm[key]
        return Measurements(_in_memory(values), made_distinct(getattr(values, "columns", ())))
    keys = tuple(key for _, key in found)
    columns = {(place, key): _obs_numbers(adata, key) for place, key in found if place == "obs"}
    for place, owner in [("var", adata), ("raw", adata.raw)]:
        if wanted := [key for own, key in found if own == place]:
            chosen = Measurements(_in_memory(owner.X), tuple(genes[place])).only(wanted)
            if len(wanted) == len(names):
                return chosen
            columns |= zip([(place, key) for key in wanted], np.asarray(chosen).T, strict=True)
    titles = keys if len({*keys}) == len(keys) else tuple(names)
    return Measurements(np.column_stack([columns[each] for each in found]), titles)


def _genes_of(owner: Any) -> dict[str, None]:
    has_genes = owner is not None and owner.X is not None
    return dict.fromkeys(made_distinct(owner.var_names) if has_genes else ())


def _located(
    adata: Any, name: str, contents: Mapping[str, Any], takes_first: bool
) -> tuple[str, str]:
    """The place that a name refers to, and its key there. A gene may have another letter case."""
    places = [place for place in contents if place != "raw" and name in contents[place]]
    if len(places) > 1 and "obs" in places and not _holds_numbers(adata, name):
        places.remove("obs")
    if len(places) > 1 and not takes_first:
        raise ValueError(
            f"{name!r} is both {' and '.join(_PLACES[place] for place in places)}; say which, as "
            f"in {' or '.join(f'{place}:{name}' for place in places)}"
        )
    if places:
        return places[0], name
    place, _, key = name.partition(":")
    place, key = (place, key) if place in contents else ("var", name)
    alike = [own for own in contents[place] if str(own).casefold() == key.casefold()]
    if key in alike or len(alike) == 1:
        return place, key if key in alike else alike[0]
    in_raw = f", and the gene raw:{name}" * (name in contents["raw"])
    raise ValueError(f"it has no gene or column {name!r}; it has {_contents(adata)}{in_raw}")


def _holds_numbers(adata: Any, name: str) -> bool:
    column = adata.obs[name]
    return getattr(column.dtype, "categories", column).dtype.kind in "biuf"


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
    """Also of an object that is backed by its file, and of a Dask array with any blocks."""
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    matrix = matrix.compute() if hasattr(matrix, "dask") else matrix
    matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else matrix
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
    return (
        "; ".join(["X"] * (adata.X is not None) + ["raw"] * (adata.raw is not None) + found)
        or "nothing else"
    )


def _listed(keys: Iterable[Any]) -> str:
    names = [*map(str, keys)]
    return ", ".join(names[:_MOST_LISTED]) + ", …" * (len(names) > _MOST_LISTED)
