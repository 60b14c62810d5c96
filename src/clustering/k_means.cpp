#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

#include "barycenter/resize.h"
#include "base/array_checks.h"
#include "base/cancellation.h"
#include "base/checks.h"
#include "base/parallel.h"
#include "clustering/lloyd.h"
#include "clustering/seeding.h"
#include "gromov/clustering.h"
#include "pairwise/collection.h"

namespace gromov {
namespace {

/// Gives every input its nearest centroid, the first of equals, and numbers the centroids in the
/// order of their first graphs.
KMeansResult result_of(const Clusters& clusters, const Collection& collection, int n_clusters) {
  KMeansResult result{{}, {}, 0, clusters.rounds, clusters.settled && clusters.plans_converged};
  std::vector<int> order(clusters.centroids.size());
  std::iota(order.begin(), order.end(), 0);
  auto unused = order.begin();
  for (const int distinct : collection.index_of) {
    auto nearest = std::ranges::min_element(
        order, {}, [&](int cluster) { return clusters.costs(distinct, cluster); });
    if (nearest >= unused) {
      std::iter_swap(nearest, unused);
      nearest = unused++;
    }
    result.labels.push_back(static_cast<int>(nearest - order.begin()));
    result.cost += clusters.costs(distinct, *nearest);
  }
  order.resize(n_clusters, order.front());
  for (const int cluster : order) result.centroids.push_back(clusters.centroids[cluster]);
  return result;
}

}  // namespace

KMeansResult k_means(std::span<const Graph> graphs, int n_clusters, const KMeansOptions& options) {
  refuse_variants(options.fgw, "k_means");
  const FgwOptions dense = always_dense(options.fgw, "k_means");
  const Objective objective = checked_for_all_pairs({dense, options.n_jobs}, graphs, {});
  const SearchOptions search = resolve_search(dense);
  const auto count = static_cast<int>(graphs.size());
  const DescentLimits limits = checked_limits(options.max_rounds, options.tolerance);
  require_updatable(objective, Fixed::none);
  require_cluster_counts(n_clusters, options.n_init, count, "graphs");
  const int workers = worker_count(options.n_jobs, std::int64_t{count} * options.n_init);
  const Index size = resolve_size(options.size, graphs, normalised_weights(Vector(), count, ""),
                                  3.0 * n_clusters * (workers + 1), workers);
  const Vector weights = normalised_weights(Vector(), size, "");

  const Collection collection = prepare_collection(graphs, objective, search, options.n_jobs);
  std::vector<double> counts(collection.size());
  for (const int distinct : collection.index_of) ++counts[distinct];

  // The starts are compared at one effort less, and only the best gets the full one.
  const Effort start_effort = search.effort == Effort::thorough ? Effort::balanced : Effort::fast;
  std::vector<Solver> solvers(workers);
  std::mutex mutex;
  Clusters best;
  int best_start = -1;
  Progress progress(std::int64_t{options.n_init} + 1);
  for_each_descent(options.n_init, solvers, [&](int start, std::span<Solver> team) {
    const Lloyd lloyd(collection.distinct, counts, weights, objective, search.at(start_effort),
                      limits, team);
    Random random(extend_hash(search.seed, start));
    Clusters clusters{lloyd.seed(std::min(n_clusters, collection.size()), random)};
    lloyd.run(clusters);
    progress.advance();
    const std::lock_guard lock(mutex);
    if (best_start >= 0 && std::pair(best.cost, best_start) < std::pair(clusters.cost, start))
      return;
    best = std::move(clusters);
    best_start = start;
  });
  if (search.effort != start_effort) {
    Lloyd(collection.distinct, counts, weights, objective, search, limits, solvers).run(best);
  }
  return result_of(best, collection, n_clusters);
}

}  // namespace gromov
