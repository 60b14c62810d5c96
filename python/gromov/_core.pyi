from collections.abc import Callable, Sequence
import enum
from typing import Annotated, overload

import numpy
from numpy.typing import NDArray


class EdgeStructure(enum.Enum):
    shortest_path = 0

    adjacency = 1

class PointMetric(enum.Enum):
    euclidean = 0

    sqeuclidean = 1

    cityblock = 2

    chebyshev = 3

class NodeData:
    def __init__(self, *, features: Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], labels: Annotated[NDArray[numpy.int64], dict(shape=(None, None), order='C')], weights: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], name: str) -> None: ...

class Graph:
    def __init__(self, structure: Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], nodes: NodeData) -> None: ...

    @staticmethod
    def from_edges(size: int, ends: Annotated[NDArray[numpy.int32], dict(shape=(None, None), order='C')], lengths: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], *, structure: EdgeStructure, directed: bool, unreachable: float | None, nodes: NodeData) -> Graph: ...

    @staticmethod
    def from_points(points: Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], metric: PointMetric, nodes: NodeData) -> Graph: ...

    def __len__(self) -> int: ...

    def structure(self) -> Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]: ...

    @property
    def features(self) -> Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]: ...

    @property
    def labels(self) -> Annotated[NDArray[numpy.int64], dict(shape=(None, None), order='C')]: ...

    @property
    def weights(self) -> Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]: ...

def sample(graph: Graph, size: int) -> tuple[Graph, list[int]]: ...

def weisfeiler_lehman(graphs: Sequence[Graph], rounds: int) -> list[Graph]: ...

class SlicedMethod(enum.Enum):
    wasserstein = 0

    gromov_wasserstein = 1

class Projections:
    def __init__(self, *, count: int, directions: Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]) -> None: ...

class SlicedWassersteinOptions:
    def __init__(self, *, p: float, projections: Projections, seed: int, gradients: bool, n_jobs: int) -> None: ...

class SlicedGwOptions:
    def __init__(self, *, projections: Projections, rotation_invariant: bool, max_iterations: int, seed: int, gradients: bool, n_jobs: int) -> None: ...

class SlicedPairwiseOptions:
    def __init__(self, *, method: SlicedMethod, p: float, projections: Projections, seed: int, n_jobs: int) -> None: ...

class Gw1dOptions:
    def __init__(self, *, refine: bool, effort: Effort, seed: int) -> None: ...

def sliced_wasserstein(x: Annotated[NDArray[numpy.float64], dict(shape=(None, None), writable=False)], y: Annotated[NDArray[numpy.float64], dict(shape=(None, None), writable=False)], a: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], b: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], options: SlicedWassersteinOptions) -> tuple[float, float, float, Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], bool]: ...

def sliced_gromov_wasserstein(x: Annotated[NDArray[numpy.float64], dict(shape=(None, None), writable=False)], y: Annotated[NDArray[numpy.float64], dict(shape=(None, None), writable=False)], a: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], b: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], options: SlicedGwOptions) -> tuple[float, float, float, Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], bool]: ...

def gromov_wasserstein_1d(x: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], y: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], a: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], b: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], options: Gw1dOptions) -> FgwResult: ...

def sliced_pairwise(clouds: list[tuple[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]]], others: list[tuple[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]]] | None, options: SlicedPairwiseOptions, progress: Callable | None) -> tuple[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]]: ...

class TransportResult:
    @property
    def cost(self) -> float: ...

    @property
    def distance(self) -> float: ...

    @property
    def plan(self) -> tuple[Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], tuple[Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')], Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')]]]: ...

    @property
    def row_potentials(self) -> Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]: ...

    @property
    def column_potentials(self) -> Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]: ...

    @property
    def iterations(self) -> int: ...

def transport(cost: Annotated[NDArray[numpy.float64], dict(shape=(None, None), writable=False)], a: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], b: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)]) -> TransportResult: ...

def wasserstein(x: Annotated[NDArray[numpy.float64], dict(shape=(None, None), writable=False)], y: Annotated[NDArray[numpy.float64], dict(shape=(None, None), writable=False)], a: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], b: Annotated[NDArray[numpy.float64], dict(shape=(None,), writable=False)], p: float) -> TransportResult: ...

class Effort(enum.Enum):
    fast = 0

    balanced = 1

    thorough = 2

class FeatureMetric(enum.Enum):
    auto = 0

    euclidean = 1

    hamming = 2

    cosine = 3

    correlation = 4

    kl = 5

class Loss(enum.Enum):
    power = 0

    kl = 1

class Variant:
    @property
    def mass(self) -> float: ...

    @mass.setter
    def mass(self, arg: float, /) -> None: ...

    @property
    def semirelaxed(self) -> bool: ...

    @semirelaxed.setter
    def semirelaxed(self, arg: bool, /) -> None: ...

    @property
    def loss(self) -> Loss: ...

    @loss.setter
    def loss(self, arg: Loss, /) -> None: ...

    @property
    def regularization(self) -> float: ...

    @regularization.setter
    def regularization(self, arg: float, /) -> None: ...

class FgwOptions:
    def __init__(self) -> None: ...

    @property
    def alpha(self) -> float | None: ...

    @alpha.setter
    def alpha(self, value: float | None) -> None: ...

    @property
    def q(self) -> float: ...

    @q.setter
    def q(self, arg: float, /) -> None: ...

    @property
    def feature_metric(self) -> FeatureMetric: ...

    @feature_metric.setter
    def feature_metric(self, arg: FeatureMetric, /) -> None: ...

    @property
    def feature_power(self) -> float | None: ...

    @feature_power.setter
    def feature_power(self, value: float | None) -> None: ...

    @property
    def effort(self) -> Effort: ...

    @effort.setter
    def effort(self, arg: Effort, /) -> None: ...

    @property
    def seed(self) -> int: ...

    @seed.setter
    def seed(self, arg: int, /) -> None: ...

    @property
    def max_iterations(self) -> int: ...

    @max_iterations.setter
    def max_iterations(self, arg: int, /) -> None: ...

    @property
    def tolerance(self) -> float | None: ...

    @tolerance.setter
    def tolerance(self, value: float | None) -> None: ...

    @property
    def variant(self) -> Variant: ...

    @variant.setter
    def variant(self, arg: Variant, /) -> None: ...

class FgwResult:
    @property
    def cost(self) -> float: ...

    @property
    def distance(self) -> float: ...

    @property
    def plan(self) -> tuple[Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], tuple[Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')], Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')]]]: ...

    @property
    def converged(self) -> bool: ...

    @property
    def iterations(self) -> int: ...

    @property
    def optimal(self) -> bool: ...

def fused_gromov_wasserstein(g: Graph, h: Graph, options: FgwOptions, *, feature_cost: Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], init: tuple[Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], tuple[Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')], Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')]]] | None, n_jobs: int, progress: Callable | None) -> FgwResult: ...

def match(g: Graph, h: Graph, options: FgwOptions, *, feature_cost: Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], n_jobs: int, progress: Callable | None) -> tuple[list[int], float, float, bool]: ...

def lower_bound(g: Graph, h: Graph, options: FgwOptions, *, feature_cost: Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]) -> float: ...

class MultiscaleResult(FgwResult):
    @property
    def standard_error(self) -> float | None: ...

def multiscale_fused_gromov_wasserstein(g: Graph, h: Graph, options: FgwOptions, *, n_jobs: int, progress: Callable | None) -> MultiscaleResult: ...

def multiscale_match(g: Graph, h: Graph, options: FgwOptions, *, n_jobs: int, progress: Callable | None) -> tuple[list[int], float, float, bool, float | None]: ...

class TileOptions:
    @property
    def fgw(self) -> FgwOptions: ...

    @property
    def is_symmetric(self) -> bool: ...

def tile_options(graphs: Sequence[Graph], others: Sequence[Graph], fgw: FgwOptions) -> TileOptions: ...

def tile_threads(graphs: Sequence[Graph], others: Sequence[Graph], rows: int, columns: int, n_jobs: int) -> int: ...

def tile(graphs: Sequence[Graph], others: Sequence[Graph], fgw: FgwOptions, poll: Callable) -> tuple[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.bool_], dict(shape=(None, None), order='C')]]: ...

def pairwise(graphs: Sequence[Graph], others: Sequence[Graph] | None, fgw: FgwOptions, *, n_jobs: int, progress: Callable | None) -> tuple[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.bool_], dict(shape=(None, None), order='C')]]: ...

def nearest(queries: Sequence[Graph] | None, graphs: Sequence[Graph], k: int, fgw: FgwOptions, *, n_jobs: int, progress: Callable | None) -> tuple[Annotated[NDArray[numpy.int64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], int]: ...

def fgw_gradients_at(pair: tuple[Graph, Graph, Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]], plan: tuple[Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], tuple[Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')], Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')]]], fgw: FgwOptions) -> tuple[float, tuple[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]], tuple[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], float]: ...

def fgw_gradients(pairs: list[tuple[Graph, Graph, Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]]], fgw: FgwOptions, *, weight_gradients: bool, n_jobs: int) -> list[tuple[float, tuple[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]], tuple[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], float]]: ...

def wasserstein_gradients(pairs: list[Sequence[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]]], p: float, n_jobs: int) -> list[tuple[float, Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]]]: ...

@overload
def sliced_gradients(pairs: list[Sequence[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]]], options: SlicedWassersteinOptions, weight_gradients: bool) -> list[tuple[float, Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]]]: ...

@overload
def sliced_gradients(pairs: list[Sequence[Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')]]], options: SlicedGwOptions, weight_gradients: bool) -> list[tuple[float, Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')]]]: ...

class Fixed(enum.Enum):
    structure = 1

    features = 2

def barycenter(graphs: Sequence[Graph], fgw: FgwOptions, *, size: int | None, weights: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], graph_weights: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], init: Graph | None, fixed: Fixed | None, max_rounds: int, tolerance: float, n_jobs: int, progress: Callable | None) -> tuple[Graph, float, list[tuple[Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], tuple[Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')], Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C')]]]], list[float], bool]: ...

def recover_edges(graph: Graph, structure: EdgeStructure) -> tuple[Annotated[NDArray[numpy.int32], dict(shape=(None, None), order='C')], Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C')], bool]: ...

def k_means(graphs: Sequence[Graph], n_clusters: int, fgw: FgwOptions, *, size: int | None, n_init: int, max_rounds: int, tolerance: float, n_jobs: int, progress: Callable | None) -> tuple[list[Graph], list[int], float, int, bool]: ...

def k_medoids(distances: Annotated[NDArray[numpy.float64], dict(shape=(None, None), writable=False)], n_clusters: int, *, n_init: int, seed: int, n_jobs: int) -> tuple[list[int], list[int], float]: ...
