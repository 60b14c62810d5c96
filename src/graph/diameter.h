#pragma once

#include <span>

#include "graph/graph_data.h"

namespace gromov {

/// The largest finite shortest-path distance, up to rounding, in memory linear in the graph.
///
/// Each search bounds how far the other nodes can reach, and only those that could reach farther
/// than is known are searched from (Takes, Kosters 2011). That is a few nodes of most graphs, but
/// half of a ring. `nodes` lists all nodes, and breaks ties. After so many `searches` it gives the
/// largest distance so far.
double largest_finite_distance(const EdgeList& list, std::span<const int> nodes, Index searches);

}  // namespace gromov
