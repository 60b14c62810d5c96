"""Clustering of graphs."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray
from sklearn.base import (
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from gromov import _core
from gromov._base.convert import FloatArray, as_integer, as_jobs, as_number, as_seed
from gromov._base.progress import progress_callback
from gromov._graph.graph import Graph
from gromov._solve.alignment import aligned
from gromov._solve.keywords import AverageKeywords, MatchKeywords
from gromov._solve.options import Options
from gromov._solve.result import PairwiseResult
from gromov._solve.signatures import job
from gromov.estimators._inputs import Comparing, Store, as_graphs, compare, k_means, settled_for_fit


class _CenterModel(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, Comparing):
    """Clusters that are each stood for by a graph."""

    cluster_centers_: list[Graph]
    labels_: NDArray[np.intp]

    def predict(self, X: Iterable[Graph]) -> NDArray[np.intp]:
        """The cluster of each graph's nearest center."""
        return self._compare_with_centers(X).cost.argmin(axis=1)

    def transform(self, X: Iterable[Graph]) -> FloatArray:
        """The distances from each graph (row) to each center."""
        return self._compare_with_centers(X).distance

    def fit_transform(self, X: Iterable[Graph], y: object = None) -> FloatArray:
        graphs = list(X) if isinstance(X, Iterator) else X
        return self.fit(graphs).transform(graphs)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _warn_of_empty_clusters(self) -> None:
        found, wanted = len(set(self.labels_)), len(self.cluster_centers_)
        if found < wanted:
            message = (
                f"only {found} of the {wanted} clusters hold graphs, as the other centers are no "
                "nearer to any graph; the graphs may be alike, or the centers too small"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _compare_with_centers(self, X: Iterable[Graph]) -> PairwiseResult:
        check_is_fitted(self)
        return self._compare(as_graphs(X), self.cluster_centers_, self._fitted_options)

    def _compare(
        self,
        graphs: list[Graph],
        others: list[Graph] | None,
        options: dict[str, Any],
        store: Store = None,
    ) -> PairwiseResult:
        return compare(graphs, others, store, **options, n_jobs=self.n_jobs, progress=self.progress)


@job
class GraphKMeans(_CenterModel):
    """k-means on graphs, with FGW barycenters as centroids (Vayer et al. 2019).

    Each start draws its centroids from the graphs by k-means++. An empty cluster restarts from the
    graph that is farthest from its centroid.

    Args:
        size: The number of nodes of a centroid. By default the graphs' mean.
        n_init: The number of starts. They run at one effort less, and the best goes on at `effort`.
        max_rounds: Per start. A round moves the centroids and assigns the graphs.
        tolerance: The relative fall of the cost at which a round ends the descent.
        q: 2 for means, or 1 for medians.

    Attributes:
        labels_: Each graph's nearest centroid. Clusters go in the order of their first graphs.
        cluster_centers_: The centroids, as structure matrices. `recover_edges` gives them edges.
        inertia_: The sum of the graphs' costs to their centroids.
        n_iter_: The rounds of the best start.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        size: int | None = None,
        n_init: int = 10,
        max_rounds: int = 100,
        tolerance: float = 1e-4,
        n_jobs: int = -1,
        progress: bool = False,
        **keywords: Unpack[AverageKeywords],
    ) -> None:
        self._keep(locals() | keywords)

    def fit(self, X: Iterable[Graph], y: object = None) -> Self:
        graphs = as_graphs(X)
        options = settled_for_fit(
            Options.among(vars(self), but=["tolerance"]), graphs, averages=True
        )
        graphs = aligned(options, graphs, like_first=True)
        with progress_callback(self.progress, "Clustering graphs") as callback:
            self.cluster_centers_, labels, self.inertia_, self.n_iter_, converged = k_means(
                graphs,
                as_integer(self.n_clusters, "n_clusters"),
                options,
                size=None if self.size is None else as_integer(self.size, "size"),
                n_init=as_integer(self.n_init, "n_init"),
                max_rounds=as_integer(self.max_rounds, "max_rounds"),
                tolerance=as_number(self.tolerance, "tolerance"),
                n_jobs=as_jobs(self.n_jobs),
                progress=callback,
            )
        if not converged:
            message = "k-means stopped at max_rounds or max_iterations before it settled"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.labels_ = np.array(labels)
        self._warn_of_empty_clusters()
        self._fitted_options = options.stored()
        return self

    def score(self, X: Iterable[Graph], y: object = None) -> float:
        """Minus the sum of the graphs' costs to their nearest centroids."""
        return -float(self._compare_with_centers(X).cost.min(axis=1).sum())


@job
class GraphKMedoids(_CenterModel):
    """k-medoids on the FGW distance matrix: each cluster's center is one of its graphs.

    Each start exchanges medoids for other graphs until none helps (Schubert, Rousseeuw 2021).

    Args:
        n_init: The number of starts, of which the best is kept.
        seed: For the starts, and for the solver.
        store: A folder that keeps the matrix for later fits. Or one ".zarr" store of `pairwise`,
            whose options then stand for each "auto".

    Attributes:
        labels_: Each graph's nearest medoid.
        medoid_indices_: The positions of the medoids among the graphs, ascending.
        cluster_centers_: The medoids.
        inertia_: The sum of the graphs' distances to their medoids.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 10,
        n_jobs: int = -1,
        progress: bool = False,
        store: Store = None,
        **keywords: Unpack[MatchKeywords],
    ) -> None:
        self._keep(locals() | keywords)

    def fit(self, X: Iterable[Graph], y: object = None) -> Self:
        graphs = as_graphs(X)
        # Checked before the matrix, which may take long.
        n_clusters = as_integer(self.n_clusters, "n_clusters", 1, len(graphs))
        n_init = as_integer(self.n_init, "n_init", 1)
        options = settled_for_fit(Options.among(vars(self)), graphs, store=self.store).stored()
        distances = self._compare(graphs, None, options, self.store).distance
        medoids, _, cost = _core.k_medoids(
            distances,
            n_clusters,
            n_init=n_init,
            seed=as_seed(self.seed),
            n_jobs=as_jobs(self.n_jobs),
        )
        self.cluster_centers_ = [graphs[medoid] for medoid in medoids]
        self.medoid_indices_, self.inertia_ = np.array(medoids), cost
        # As in `predict`. The core would keep a medoid apart from another one that equals it.
        self.labels_ = distances[:, medoids].argmin(axis=1)
        self._warn_of_empty_clusters()
        self._fitted_options = options
        return self

    def score(self, X: Iterable[Graph], y: object = None) -> float:
        """Minus the sum of the graphs' distances to their nearest medoids."""
        return -float(self._compare_with_centers(X).distance.min(axis=1).sum())
