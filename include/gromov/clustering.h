#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gromov/gromov_wasserstein.h"

namespace gromov {

struct KMeansOptions {
  FgwOptions fgw{};  ///< As for barycenter().
  /// The number of nodes of a centroid. By default the graphs' mean.
  std::optional<Index> size{};
  int n_init = 10;          ///< Starts, of which the best is kept.
  int max_rounds = 100;     ///< Per start. A round moves the centroids and assigns the graphs.
  double tolerance = 1e-4;  ///< The relative fall of the cost at which a round ends the descent.
  int n_jobs = -1;  ///< Threads: -1 for all cores, -2 for all but one. No result depends on it.
};

struct KMeansResult {
  std::vector<Graph> centroids;
  /// Each graph's cluster: its least entry in pairwise(graphs, centroids), the first of equals.
  /// Clusters are numbered in the order of their first graphs, and any that are empty come last.
  std::vector<int> labels;
  double cost = 0;        ///< The sum of the graphs' FGW costs to their centroids.
  int rounds = 0;         ///< Of the best start.
  bool converged = true;  ///< False if max_rounds, or a plan's max_iterations, was reached.
};

/// Lloyd's algorithm with barycenters as centroids, seeded from the graphs by greedy k-means++
/// (Arthur, Vassilvitskii 2007). Beyond the number of distinct graphs, centroids repeat the first.
KMeansResult k_means(std::span<const Graph> graphs, int n_clusters,
                     const KMeansOptions& options = {});

struct KMedoidsOptions {
  int n_init = 10;  ///< Starts, of which the best is kept.
  std::uint64_t seed = 0;
  int n_jobs = -1;
};

struct KMedoidsResult {
  std::vector<int> medoids;  ///< Ascending.
  /// Each item's nearest medoid, the first of equals, as a place in `medoids`. A medoid has its
  /// own.
  std::vector<int> labels;
  double cost = 0;  ///< The sum of the items' distances to their medoids.
};

/// Medoids that no exchange of one of them for another item improves (FasterPAM: Schubert,
/// Rousseeuw 2021). `distances` is symmetric and non-negative with a zero diagonal, like that of
/// pairwise().
KMedoidsResult k_medoids(const MatrixRef& distances, int n_clusters,
                         const KMedoidsOptions& options = {});

}  // namespace gromov
