#pragma once

#include <span>
#include <utility>
#include <vector>

#include "base/buckets.h"
#include "graph/graph_data.h"

namespace gromov {

/// Single-source shortest paths on a sparse graph.
///
/// A distance is the least left-to-right floating-point sum over all paths. Rounding is monotone,
/// so Dijkstra's algorithm finds exactly that, and its bits do not depend on the nodes' numbering.
class PathSearch {
 public:
  PathSearch(Index size, const EdgeList& list);

  /// Lowers each of `distances` to the node's distance from `source`, where that is less. Start
  /// from infinity; after several sources it holds the distance to the nearest of them.
  void lower_to_distances_from(int source, std::span<double> distances);

 private:
  struct Step {
    int target;
    double length;
  };

  Buckets<Step> steps_;
  bool equal_lengths_ = true;
  std::vector<std::pair<double, int>> frontier_;
};

/// Each edge the other way round, sorted by source.
EdgeList reversed(EdgeList list);

/// How far unreachable pairs lie beyond the largest finite distance: the mean length of the edges
/// that are no loops, summed in an order that the numbering does not affect. Without such edges it
/// is 2, since 1 would give the distances of the complete graph.
double unreachable_margin(const std::vector<Edge>& edges);

/// Replaces each infinite distance by the list's value for unreachable pairs.
void fill_unreachable(Matrix& distances, const EdgeList& list);

/// All distances, with the list's value for unreachable pairs. Symmetric if it is undirected.
Matrix shortest_paths(Index size, const EdgeList& list);

}  // namespace gromov
