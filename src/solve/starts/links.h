#pragma once

#include <vector>

#include "kernels/links.h"
#include "problem/prepared_graph.h"

namespace gromov {

/// The few entries that make a structure a network. They are those that differ from the commonest
/// value, as in an adjacency matrix, or else the shortest distances, as among hop counts.
struct Links {
  /// By side, as in PreparedGraph::side(): the links of node k are [begin[k], begin[k + 1]). Their
  /// values are their differences from the other entries, in units of `unit`.
  struct Lists {
    std::vector<int> begin;
    std::vector<Link> links;
  };
  static constexpr int kStatistics = 3;

  Lists sides[2];
  double unit = 0;  ///< The root of the mean square of the differences.
  /// A row for each of: the logarithm of a node's degree, that of its neighbours' mean degree, and
  /// its clustering coefficient. Each has mean 0 and variance 1. With degrees alone, copies of
  /// the yeast network without 3% of its edges end up to 13% above the true map's cost, not 1%.
  FloatGrid statistics;

  /// Returns whether the structure is a sparse network.
  bool assign(const PreparedGraph& graph);
};

}  // namespace gromov
