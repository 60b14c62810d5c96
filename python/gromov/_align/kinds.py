"""The kinds of input, each with its recipe, and how a kind is recognised."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gromov._align import cells, general, mesh, molecule, network, protein, tissue
from gromov._align.recipe import Recipe
from gromov._align.specimen import Specimen
from gromov.io._messages import listed

_OF_MATCH = (
    *("structure", "alpha", "q", "beta", "label_scale", "label_weights", "length_scale"),
    *("feature_metric", "feature_power", "feature_cost", "edge_feature_scale"),
)


@dataclass(frozen=True)
class Kind:
    recipe: Recipe
    takes: Collection[str] = ()
    """The keywords of `Job.problem` that the recipe follows. A user who names another has posed a
    problem of their own, which `posed` solves."""
    posed: Recipe = general.by_plans


KINDS = {
    "tissue": Kind(tissue.by_placing, posed=tissue.as_posed),
    "cells": Kind(cells.by_populations),
    "protein": Kind(protein.by_backbones),
    "mesh": Kind(mesh.by_surfaces),
    "network": Kind(network.by_kept_edges, takes=_OF_MATCH),
    "molecule": Kind(molecule.by_common_parts, takes=_OF_MATCH),
    "points": Kind(tissue.by_placing, posed=tissue.as_posed),
}


def recognised(specimens: Sequence[Specimen]) -> str:
    if all(map(protein.is_protein, specimens)):
        return "protein"
    kinds = {each.kind for each in specimens}
    if kinds == {"cells", "points"} and not any(each.graph._edges for each in specimens):
        return "cells"  # An assay may have only two or three components.
    if kinds == {"mesh", "points"}:
        return "mesh"  # A scan without faces.
    if len(kinds) == 1 and (kind := kinds.pop()):
        return kind
    looks = (
        f"{each.name} looks like {each.kind or 'points or a matrix of distances'}"
        for each in {each.kind: each for each in reversed(specimens)}.values()
    )
    raise ValueError(
        f"{' and '.join(sorted(looks))}; say what they are with the option kind (--kind), one of "
        f"{listed(KINDS, len(KINDS))}"
    )
