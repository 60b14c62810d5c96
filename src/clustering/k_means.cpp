#include <algorithm>
#include <mutex>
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

/// With a label for every input, and the clusters in the order of their first graphs.
KMeansResult result_of(const Clusters& clusters, const Collection& collection) {
  KMeansResult result{
      {}, {}, clusters.cost, clusters.rounds, clusters.settled && clusters.plans_converged};
  std::vector<int> number(clusters.centroids.size(), -1);
  for (const int distinct : collection.index_of) {
    const int cluster = clusters.labels[distinct];
    if (number[cluster] < 0) {
      number[cluster] = static_cast<int>(result.centroids.size());
      result.centroids.push_back(clusters.centroids[cluster]);
    }
    result.labels.push_back(number[cluster]);
  }
  return result;
}

}  // namespace

KMeansResult k_means(std::span<const Graph> graphs, int n_clusters, const KMeansOptions& options) {
  refuse_variants(options.fgw, "k_means");
  const Objective objective =
      resolve_for_lists({options.fgw, options.n_jobs}, graphs, "graphs", {}, "");
  const SearchOptions search = resolve_search(options.fgw);
  const auto count = static_cast<int>(graphs.size());
  const DescentLimits limits = checked_limits(options.max_rounds, options.tolerance);
  require_updatable(objective, Fixed::none);
  require_cluster_counts(n_clusters, options.n_init, count, "graphs");
  const int workers = worker_count(options.n_jobs, std::int64_t{count} * options.n_init);
  const Index size = resolve_size(options.size, graphs, normalised_weights(Vector(), count, ""),
                                  3.0 * n_clusters * (workers + 1), workers);
  const Vector weights = normalised_weights(Vector(), size, "");

  const Collection collection =
      prepare_collection(graphs, objective, search.summaries(), options.n_jobs);
  require_cluster_counts(n_clusters, options.n_init, collection.size(), "distinct graphs");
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
    Clusters clusters{lloyd.seed(n_clusters, random)};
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
  return result_of(best, collection);
}

}  // namespace gromov
