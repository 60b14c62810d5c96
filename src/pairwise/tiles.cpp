#include "gromov/tiles.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "base/checks.h"
#include "base/parallel.h"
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
  require(!graphs.empty(), "graphs is empty");
  resolve_search(options);
  std::vector<Graph> all(graphs.begin(), graphs.end());
  all.insert(all.end(), others.begin(), others.end());
  const Objective objective = resolve_objective(options, all, [&](std::size_t k) {
    const bool is_row = k < graphs.size();
    return concatenate(is_row ? "graphs[" : "others[", is_row ? k : k - graphs.size(), "]");
  });

  FgwOptions settled = options;
  settled.alpha = objective.alpha;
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
  require_memory_to_solve(largest_in_flight(graphs, rows, threads),
                          largest_in_flight(others, columns, threads),
                          resolve_objective(options, graphs[0], others[0]), threads);
  return threads;
}

}  // namespace gromov
