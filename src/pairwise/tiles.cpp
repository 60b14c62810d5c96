#include "gromov/tiles.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "base/checks.h"
#include "base/parallel.h"
#include "pairwise/collection.h"
#include "problem/prepare.h"
#include "solve/search_options.h"

namespace gromov {
namespace {

/// The most that `threads` tiles hold of one list: each has copies of its own.
std::vector<Graph> largest_in_flight(std::span<const Graph> graphs, Index per_tile, int threads) {
  std::vector<Graph> largest(graphs.begin(), graphs.end());
  std::ranges::sort(largest, std::greater{}, &Graph::size);
  std::vector<Graph> held;
  for (int thread = 0; thread < threads; ++thread) {
    held.insert(held.end(), largest.begin(),
                largest.begin() + std::min(per_tile, std::ssize(largest)));
  }
  return held;
}

}  // namespace

TileOptions tile_options(std::span<const Graph> graphs, std::span<const Graph> others,
                         const FgwOptions& options) {
  const SearchOptions search = resolve_search(options);
  const Objective objective = resolve_for_lists(options, graphs, "graphs", others, "others");
  FgwOptions settled = options;
  settled.alpha = objective.alpha;
  const auto is_small = [&](const Graph& graph) {
    return graph.size() <= dense_size(objective, search);
  };
  const bool are_small =
      std::ranges::all_of(graphs, is_small) && std::ranges::all_of(others, is_small);
  if (are_small && options.method == Method::automatic) settled.method = Method::dense;
  if (objective.node.label_columns == 0) settled.label_scale = 0;
  if (objective.node.kind == NodeCost::none) {
    settled.feature_metric = FeatureMetric::automatic;
    settled.feature_power.reset();
  } else {
    settled.feature_metric = objective.node.metric();
    settled.feature_power = objective.node.power;
  }
  return {.fgw = settled, .is_symmetric = others.empty() && objective.is_symmetric()};
}

int tile_threads(std::span<const Graph> graphs, std::span<const Graph> others, Index rows,
                 Index columns, int n_jobs, const FgwOptions& options) {
  require(rows > 0 && columns > 0, "a tile cannot have ", rows, " x ", columns, " pairs");
  if (others.empty()) others = graphs;
  const Index tiles =
      (std::ssize(graphs) + rows - 1) / rows * ((std::ssize(others) + columns - 1) / columns);
  const int threads = worker_count(n_jobs, tiles);
  const SearchOptions search = resolve_search(options);
  const Objective objective = resolve_objective(options, graphs[0], others[0]);
  require_memory_to_solve(
      largest_in_flight(small_among(graphs, objective, search), rows, threads),
      largest_in_flight(small_among(others, objective, search), columns, threads), objective,
      threads);
  return threads;
}

}  // namespace gromov
