#include <algorithm>
#include <atomic>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "gromov/pairwise.h"
#include "pairwise/collection.h"
#include "solve/bounds/bound_cascade.h"
#include "solve/solver.h"

namespace gromov {
namespace {

/// Best-first search: the candidate with the least bound gets a tighter bound or, at the last
/// level, is solved, until no bound is within the k-th least cost.
class NeighbourSearch {
 public:
  /// Cost, distance, and index among the input graphs. Distances differ where costs underflow.
  using Neighbour = std::tuple<double, double, int>;

  /// The k nearest but for the graph `excluded`, ascending. Counts the solves into `solves`.
  const std::vector<Neighbour>& find(const PreparedGraph& query, const Collection& graphs,
                                     const Objective& objective, const SearchOptions& search, int k,
                                     int excluded, std::atomic<std::int64_t>& solves) {
    candidates_.clear();
    for (int index = 0; index < graphs.size(); ++index) {
      candidates_.emplace_back(bounds_.bound(0, query, graphs.distinct[index], objective), 0,
                               index);
    }
    std::ranges::make_heap(candidates_, std::greater());
    found_.clear();
    while (!candidates_.empty()) {
      checkpoint();
      std::ranges::pop_heap(candidates_, std::greater());
      auto& [bound, level, index] = candidates_.back();
      if (std::ssize(found_) == k && bound > std::get<0>(found_.front())) break;
      if (++level < BoundCascade::kLevels) {
        bound = bounds_.bound(level, query, graphs.distinct[index], objective);
        std::ranges::push_heap(candidates_, std::greater());
        continue;
      }
      const Solution& solution = solver_.solve(query, graphs.distinct[index], objective, search);
      ++solves;
      for (const int input : graphs.inputs[index]) {
        if (input != excluded) keep_if_near({solution.cost, solution.distance, input}, k);
      }
      candidates_.pop_back();
    }
    std::ranges::sort_heap(found_);
    return found_;
  }

 private:
  void keep_if_near(Neighbour neighbour, int k) {
    found_.push_back(neighbour);
    std::ranges::push_heap(found_);
    if (std::ssize(found_) <= k) return;
    std::ranges::pop_heap(found_);
    found_.pop_back();
  }

  BoundCascade bounds_;
  Solver solver_;
  std::vector<std::tuple<double, int, int>> candidates_;  ///< Bound, its level, distinct graph.
  std::vector<Neighbour> found_;
};

/// If the collections are one object, no graph is its own neighbour.
NearestResult search_all(const Collection& queries, const Collection& graphs,
                         const Objective& objective, const SearchOptions& search, int k,
                         int n_jobs) {
  const Index count = std::ssize(queries.index_of);
  require_memory(static_cast<double>(count * k) * 3 * sizeof(double), "the table of neighbours");
  NearestResult result{MatrixOf<std::int64_t>(count, k), Matrix(count, k), Matrix(count, k)};
  const int workers = worker_count(n_jobs, count);
  std::vector<NeighbourSearch> searches(workers);
  std::atomic<std::int64_t> solves = 0;
  Progress progress(count);
  parallel_for(count, workers, [&](std::int64_t query, int worker) {
    const int excluded = &queries == &graphs ? static_cast<int>(query) : -1;
    const auto& found = searches[worker].find(queries.distinct[queries.index_of[query]], graphs,
                                              objective, search, k, excluded, solves);
    for (int rank = 0; rank < k; ++rank) {
      std::tie(result.cost(query, rank), result.distance(query, rank),
               result.indices(query, rank)) = found[rank];
    }
    progress.advance();
  });
  result.solves = solves;
  return result;
}

void check_k(int k, std::int64_t available) {
  require(k >= 1 && k <= available, "k must be between 1 and the ", available,
          " graphs to choose from, not ", k);
}

/// The bounds need the profiles of every graph.
Summaries with_profiles(const SearchOptions& search, const Objective& objective) {
  return {Summaries::kAnySize, search.summaries(objective).sketch_from};
}

}  // namespace

NearestResult nearest(std::span<const Graph> queries, std::span<const Graph> graphs, int k,
                      const PairwiseOptions& options) {
  check_k(k, std::ssize(graphs));
  refuse_variants(options.fgw, "nearest");
  const SearchOptions search = resolve_search(options.fgw);
  const Objective objective = resolve_for_lists(options, queries, "queries", graphs, "graphs");
  return search_all(
      prepare_collection(queries, objective, with_profiles(search, objective), options.n_jobs),
      prepare_collection(graphs, objective, with_profiles(search, objective), options.n_jobs),
      objective, search, k, options.n_jobs);
}

NearestResult nearest(std::span<const Graph> graphs, int k, const PairwiseOptions& options) {
  refuse_variants(options.fgw, "nearest");
  const SearchOptions search = resolve_search(options.fgw);
  const Objective objective = resolve_for_lists(options, graphs, "graphs", {}, "");
  check_k(k, std::ssize(graphs) - 1);
  const Collection collection =
      prepare_collection(graphs, objective, with_profiles(search, objective), options.n_jobs);
  return search_all(collection, collection, objective, search, k, options.n_jobs);
}

}  // namespace gromov
