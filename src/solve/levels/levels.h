#pragma once

#include <vector>

#include "geometry/ordered_graph.h"
#include "problem/objective.h"
#include "solve/search_options.h"

namespace gromov::multiscale {

/// One call, checked.
struct Request {
  /// A matching gives each node of the smaller graph its own of the larger, whatever their weights.
  Objective objective;
  SearchOptions search;
  Threads threads;
  std::vector<Landmark> landmarks{};
};

/// Ordered by what the objective compares.
OrderedGraph ordered_for(const Graph& graph, const Objective& objective, Threads threads);

void require_memory_for_levels(const Graph& g, const Graph& h, const Request& request);

/// The multiscale method. The landmarks and the plan are in the caller's numbering.
FgwResult solve(const OrderedGraph& g, const OrderedGraph& h, Request request);

/// The graph merged into `parts` nodes, fewer than it has with weight. Each has its part's weight
/// and mean features, and otherwise stands for the part's most central node.
Graph coarser(const OrderedGraph& graph, int parts, const Request& request);

}  // namespace gromov::multiscale
