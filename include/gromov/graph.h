#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gromov/matrix.h"

namespace gromov {

/// What a graph carries besides its structure. An empty array means "none".
struct NodeData {
  Matrix features{};     ///< One row of real values per node.
  LabelMatrix labels{};  ///< One row of categories per node.
  Vector weights{};      ///< Non-negative, and normalised by the graph. Uniform by default.
  std::string name{};    ///< The graph's name, for error messages.
};

struct Edge {
  std::int32_t source = 0;
  std::int32_t target = 0;
  double length = 1;
};

/// What edges carry besides their lengths: one row per edge. An array without columns means "none".
struct EdgeData {
  LabelMatrix labels{};  ///< Categories. "No edge" is one more, which equals no value.
  Matrix features{};     ///< Real values. "No edge" is the zero vector.
};

/// Edges with their data. An undirected edge has its row in both directions.
struct AttributedEdges {
  std::vector<Edge> edges{};
  EdgeData data{};
  bool directed = false;
};

enum class EdgeStructure {
  shortest_path,
  adjacency,  ///< An edge's length where there is one, else 0.
};

struct EdgeOptions {
  EdgeStructure structure = EdgeStructure::shortest_path;
  bool directed = false;
  /// The distance between nodes that no path joins. By default the largest finite distance plus
  /// the mean edge length, or 1 without edges.
  std::optional<double> unreachable{};
};

enum class PointMetric { euclidean, sqeuclidean, cityblock, chebyshev };

/// A structure matrix with weights, features and labels on its nodes, and perhaps data on its
/// edges. Immutable, and cheap to copy. Bad input throws std::invalid_argument.
class Graph {
 public:
  /// From a square matrix of finite values, symmetric or not.
  explicit Graph(Matrix structure, NodeData nodes = {});

  /// From edges between the nodes 0 to size - 1. Of repeated edges the shortest counts, with its
  /// data. If several are the shortest, their data must agree.
  static Graph from_edges(Index size, std::vector<Edge> edges, const EdgeOptions& options = {},
                          NodeData nodes = {}, EdgeData edge_data = {});

  /// From one point per row.
  static Graph from_points(Matrix points, PointMetric metric = PointMetric::euclidean,
                           NodeData nodes = {});

  /// The same structure and nodes with this edge data in place of any other, so that a matrix or
  /// points can have some too. The edges' lengths only decide between repeated edges.
  Graph with_edge_data(AttributedEdges edges) const;

  Index size() const;

  /// The structure matrix. A graph of edges or points computes it on each call and does not keep
  /// it.
  Matrix structure() const;

  const Matrix& features() const;
  const LabelMatrix& labels() const;
  const Vector& weights() const;
  const std::string& name() const;
  /// Sorted by source and target, each edge once, and source <= target unless they are directed.
  /// Empty for a graph without edge data.
  const AttributedEdges& edge_data() const;

  /// The library's own view of the graph.
  struct Data;
  const Data& data() const { return *data_; }
  explicit Graph(std::shared_ptr<const Data> data);

 private:
  std::shared_ptr<const Data> data_;
};

}  // namespace gromov
