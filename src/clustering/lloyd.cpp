#include "clustering/lloyd.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "barycenter/resize.h"
#include "base/cancellation.h"
#include "base/parallel.h"
#include "clustering/seeding.h"
#include "problem/prepare.h"

namespace gromov {
namespace {

/// Of a centroid's descent between two assignments.
constexpr int kMaxCentroidRounds = 20;

}  // namespace

std::vector<Graph> Lloyd::seed(int n_clusters, Random& random) const {
  const auto costs_to = [&](int center, std::span<double> costs) {
    parallel_for(std::ssize(graphs_), workers(), [&](std::int64_t k, int worker) {
      costs[k] = solvers_[worker].solve(graphs_[center], graphs_[k], objective_, search_).cost;
    });
  };
  std::vector<Graph> centroids;
  for (const int chosen : draw_seeds(counts_, n_clusters, random, costs_to)) {
    centroids.push_back(resize(graphs_[chosen], weights_, objective_));
  }
  return centroids;
}

void Lloyd::run(Clusters& clusters) const {
  assign(clusters);
  while (clusters.cost > 0) {
    clusters.settled = clusters.rounds < limits_.max_rounds;
    if (!clusters.settled) return;
    Clusters next = clusters;
    ++next.rounds;
    move_centroids(next);
    assign(next);
    // An assignment solves every pair afresh, so it can miss the plans that the centroids moved by.
    if (next.cost >= clusters.cost) return;
    const bool is_last = next.labels == clusters.labels ||
                         clusters.cost - next.cost <= limits_.tolerance * clusters.cost;
    clusters = std::move(next);
    if (is_last) return;
  }
}

void Lloyd::assign(Clusters& clusters) const {
  std::vector<PreparedGraph> centers;
  centers.reserve(clusters.centroids.size());
  for (const Graph& centroid : clusters.centroids)
    centers.push_back(prepare(centroid, objective_, search_.summaries(objective_)));
  clusters.labels.resize(graphs_.size());
  clusters.plans.resize(graphs_.size());
  clusters.costs.resize(std::ssize(graphs_), std::ssize(centers));
  std::vector<double> costs(graphs_.size());
  std::vector<char> converged(graphs_.size());
  parallel_for(std::ssize(graphs_), workers(), [&](std::int64_t k, int worker) {
    for (int cluster = 0; cluster < std::ssize(centers); ++cluster) {
      checkpoint();
      const Solution& solution =
          solvers_[worker].solve(centers[cluster], graphs_[k], objective_, search_);
      clusters.costs(k, cluster) = solution.cost;
      if (cluster > 0 && solution.cost >= costs[k]) continue;
      costs[k] = solution.cost;
      converged[k] = static_cast<char>(solution.converged);
      clusters.labels[k] = cluster;
      clusters.plans[k] = with_own_rows(solution.plan, centers[cluster]);
    }
  });
  clusters.plans_converged = std::ranges::count(converged, 0) == 0;
  fill_empty(clusters, costs);
  clusters.cost = std::inner_product(costs.begin(), costs.end(), counts_.begin(), 0.0);
}

/// An empty cluster restarts from the costliest graph that is not alone in its own.
void Lloyd::fill_empty(Clusters& clusters, std::span<double> costs) const {
  std::vector<int> sizes(clusters.centroids.size());
  for (const int label : clusters.labels) ++sizes[label];
  for (int cluster = 0; cluster < std::ssize(sizes); ++cluster) {
    if (sizes[cluster] > 0) continue;
    int moved = -1;
    for (int k = 0; k < std::ssize(graphs_); ++k) {
      if (sizes[clusters.labels[k]] > 1 && (moved < 0 || costs[k] > costs[moved])) moved = k;
    }
    --sizes[std::exchange(clusters.labels[moved], cluster)];
    sizes[cluster] = 1;
    clusters.centroids[cluster] = resize(graphs_[moved], weights_, objective_);
    const PreparedGraph center =
        prepare(clusters.centroids[cluster], objective_, search_.summaries(objective_));
    parallel_for(std::ssize(graphs_), workers(), [&](std::int64_t k, int worker) {
      clusters.costs(k, cluster) =
          solvers_[worker].solve(center, graphs_[k], objective_, search_).cost;
    });
    const Solution& solution = solvers_[0].solve(center, graphs_[moved], objective_, search_);
    costs[moved] = solution.cost;
    clusters.plans[moved] = with_own_rows(solution.plan, center);
  }
}

void Lloyd::move_centroids(Clusters& clusters) const {
  const BlockDescent descent(objective_, search_, Fixed::none,
                             {kMaxCentroidRounds, limits_.tolerance}, solvers_);
  for (int cluster = 0; cluster < std::ssize(clusters.centroids); ++cluster) {
    Estimate estimate{clusters.centroids[cluster], {}};
    double total = 0;
    for (std::size_t k = 0; k < graphs_.size(); ++k) {
      if (clusters.labels[k] != cluster) continue;
      estimate.members.push_back({&graphs_[k], counts_[k], std::move(clusters.plans[k])});
      total += counts_[k];
    }
    for (Member& member : estimate.members) member.weight /= total;
    descent.run(estimate, Effort::fast);
    clusters.centroids[cluster] = estimate.graph;
  }
}

int Lloyd::workers() const { return static_cast<int>(std::min(solvers_.size(), graphs_.size())); }

}  // namespace gromov
