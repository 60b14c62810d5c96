"""Pairs of nodes that are known to correspond, from names to positions."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gromov import _core
from gromov._graph.graph import Graph

Landmarks = Iterable[Sequence[Hashable]] | Mapping[Any, Hashable]


def native_landmarks(landmarks: Landmarks | None, g: Graph, h: Graph) -> list[_core.Landmark]:
    return [_core.Landmark(*pair) for pair in landmark_positions(landmarks, g, h)]


def landmark_positions(landmarks: Landmarks | None, g: Graph, h: Graph) -> list[tuple[int, int]]:
    if landmarks is None:
        return []
    pairs = _as_pairs(landmarks)
    rows, columns = _positions(pairs, 0, g, "g"), _positions(pairs, 1, h, "h")
    return [*zip(rows, columns, strict=True)]


def _as_pairs(landmarks: Any) -> list[Any]:
    if isinstance(landmarks, str) or not isinstance(landmarks, Iterable):
        raise TypeError(f"landmarks must be pairs of node names, not {landmarks!r}")
    if isinstance(landmarks, Mapping):
        return list(landmarks.items())
    pairs = np.asarray(landmarks).tolist() if hasattr(landmarks, "__array__") else list(landmarks)
    for k, pair in enumerate(pairs):
        if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError(f"landmarks[{k}] is {pair!r}, not a pair of node names")
    return pairs


def _positions(pairs: list[Any], side: int, graph: Graph, argument: str) -> list[int]:
    owner = argument if graph.name is None else f"graph {graph.name!r}"
    places: dict[Hashable, list[int]] = {}
    for place, name in enumerate(graph.node_names):
        places.setdefault(name, []).append(place)
    partners: dict[Hashable, Hashable] = {}
    for k, pair in enumerate(pairs):
        name, partner = pair[side], pair[1 - side]
        if not isinstance(name, Hashable) or name not in places:
            raise ValueError(
                f"landmarks[{k}] names {name!r}, which is no node of {owner}; its first node is "
                f"named {graph.node_names[0]!r}"
            )
        if len(places[name]) > 1:
            raise ValueError(f"landmarks[{k}] names {name!r}, which {owner} has more than once")
        if partners.setdefault(name, partner) != partner:
            raise ValueError(
                f"landmarks give node {name!r} of {owner} two partners, {partners[name]!r} and "
                f"{partner!r}"
            )
    return [places[pair[side]][0] for pair in pairs]
