import gromov
from gromov.cli._options import Fgw, Names, Paths, Reading, two_graphs
from gromov.cli._output import print_fields, warn_unless_converged


def distance(paths: Paths, reading: Reading, fgw: Fgw, names: Names = None) -> None:
    """The distance between two graphs or point clouds."""
    g, h = two_graphs(reading.read(paths), names)
    result = gromov.fused_gromov_wasserstein(g, h, **fgw.keywords)
    print_fields({"distance": result.distance, "cost": result.cost})
    warn_unless_converged(result.converged)
