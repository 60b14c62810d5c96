#pragma once

#include <string>
#include <variant>
#include <vector>

#include "gromov/graph.h"

namespace gromov {

struct EdgeList {
  /// Sorted, each once. An undirected edge has source <= target.
  std::vector<Edge> edges;
  EdgeOptions options;
};

struct PointList {
  Matrix points;
  PointMetric metric = PointMetric::euclidean;
};

struct Graph::Data {
  std::variant<Matrix, EdgeList, PointList> source;
  NodeData nodes;
  AttributedEdges edge_data{};
};

/// `graph 'name'`, or `fallback` for a graph without a name.
std::string describe(const Graph& graph, const std::string& fallback);

}  // namespace gromov
