#pragma once

#include <span>
#include <vector>

#include "gromov/graph.h"

namespace gromov {

struct SampleResult {
  /// The chosen nodes with their data and that of the edges between them, and the structure that
  /// they have in the whole graph.
  Graph graph;
  /// Their positions in the whole graph, in the order chosen.
  std::vector<Index> nodes;
};

/// Chooses `size` well-spread nodes, each the farthest from those before it. A graph of at most
/// `size` nodes is returned whole. The whole graph's structure matrix is never built.
///
/// A component gets its first node once the sample's spacing falls below the component's own
/// extent, so that stray fragments do not use up the sample. Nodes without weight come last.
///
/// Ties are broken by the nodes' data, surroundings and distances to the sample, and then by a
/// canonical order. In a graph of edges with more than 2,048 nodes the numbering takes its place.
SampleResult sample(const Graph& graph, Index size);

/// The same, starting with the nodes in `keep`, all of which stay even if they are more than
/// `size`.
SampleResult sample(const Graph& graph, Index size, std::span<const Index> keep);

}  // namespace gromov
