#pragma once

#include <cstdint>
#include <vector>

#include "problem/objective.h"

namespace gromov {

struct RenumberedGraph {
  Graph graph;                    ///< With only the node data that the objective uses.
  std::vector<int> original;      ///< Each node's index in the caller's graph.
  std::uint64_t fingerprint = 0;  ///< Of all of `graph`, node by node.
};

/// Numbers the nodes of a graph of points or edges by their own data and their neighbourhoods.
/// The caller's numbering only breaks ties. Neighbours get close numbers, which speeds up searches.
RenumberedGraph renumber(const Graph& graph, NodeCost node_cost);

}  // namespace gromov
