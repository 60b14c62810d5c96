"""The units of length of shapes that are compared as graphs."""

from collections.abc import Sequence

import numpy as np

from gromov._align.neighbours import spacings
from gromov._align.specimen import Specimen
from gromov._graph.graph import Graph
from gromov._solve.sample import sample

_SAMPLED_NODES = 64
# Whole shapes whose sizes differ by less than this factor are taken to have one unit.
_SAME_SIZE = 1.05
# The same for the extent or the spacing of shapes that overlap in part.
_SAME_UNIT = 3


def scales_of(specimens: Sequence[Specimen], are_whole: bool) -> list[float]:
    """What takes each specimen's lengths to the unit of the last."""
    sizes = np.array([_sizes(each) for each in specimens])
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.nan_to_num(sizes[-1] / sizes, nan=1, posinf=1)
    ratios[ratios == 0] = 1
    if are_whole:
        is_same = abs(np.log(ratios[:, 0])) < np.log(_SAME_SIZE)
    else:
        is_same = abs(np.log(ratios)).min(axis=1) < np.log(_SAME_UNIT)
    return np.where(is_same, 1, ratios[:, 0]).tolist()


def _sizes(specimen: Specimen) -> tuple[float, float]:
    """Its mean distance among nodes far apart, and its spacing."""
    graph, points = specimen.graph, specimen.points
    if points is not None and graph._source.structure != "shortest_path":
        graph = Graph.from_points(points, weights=graph.weights)
    extent = float(abs(sample(graph, _SAMPLED_NODES).structure).mean())
    return extent, extent if points is None else float(np.median(spacings(points)))
