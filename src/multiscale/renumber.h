#pragma once

#include <cstdint>
#include <vector>

#include "problem/objective.h"

namespace gromov::multiscale {

struct RenumberedGraph {
  /// With only the node data that the objective uses. A structure matrix is too large to copy, so
  /// it stays in `source`, and this graph's is empty.
  Graph graph;
  Graph source;                   ///< The caller's graph.
  std::vector<int> original;      ///< Each node's index in the caller's graph.
  std::uint64_t fingerprint = 0;  ///< Of structure and node data, node by node.
};

/// Numbers the nodes by their own data and their neighbourhoods.
/// The caller's numbering only breaks ties. The ends of an edge get close numbers, which speeds up
/// searches.
RenumberedGraph renumber(const Graph& graph, NodeCost node_cost);

}  // namespace gromov::multiscale
