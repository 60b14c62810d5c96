#pragma once

#include <span>
#include <vector>

#include "barycenter/block_descent.h"
#include "base/random.h"

namespace gromov {

/// Centroids, and each graph's place among them. No cluster is empty.
struct Clusters {
  std::vector<Graph> centroids;
  std::vector<int> labels{};
  std::vector<Plan> plans{};  ///< From each graph's centroid, as in Member.
  Matrix costs{};             ///< From each graph (row) to each centroid.
  double cost = 0;
  int rounds = 0;
  bool settled = true;  ///< False if the rounds ran out.
  bool plans_converged = true;
};

/// k-means on distinct graphs, each of which stands for as many as its count.
class Lloyd {
 public:
  /// `weights` are those of a centroid's nodes. There is a solver for each thread to use.
  Lloyd(std::span<const PreparedGraph> graphs, std::span<const double> counts,
        const Vector& weights, const Objective& objective, const SearchOptions& search,
        DescentLimits limits, std::span<Solver> solvers)
      : graphs_(graphs),
        counts_(counts),
        weights_(weights),
        objective_(objective),
        search_(search),
        limits_(limits),
        solvers_(solvers) {}

  /// Graphs chosen by k-means++, and brought to the centroids' size.
  std::vector<Graph> seed(int n_clusters, Random& random) const;

  /// Assigns the graphs afresh, and then runs rounds until the labels or the cost settle.
  void run(Clusters& clusters) const;

 private:
  void assign(Clusters& clusters) const;
  void fill_empty(Clusters& clusters, std::span<double> costs) const;
  void move_centroids(Clusters& clusters) const;
  int workers() const;

  std::span<const PreparedGraph> graphs_;
  std::span<const double> counts_;
  const Vector& weights_;
  Objective objective_;
  SearchOptions search_;
  DescentLimits limits_;
  std::span<Solver> solvers_;
};

}  // namespace gromov
