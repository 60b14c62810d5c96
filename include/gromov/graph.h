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

/// A structure matrix with weights, features and labels on its nodes. Immutable, and cheap to copy.
/// Bad input throws std::invalid_argument.
class Graph {
 public:
  /// From a square matrix of finite values, symmetric or not.
  explicit Graph(Matrix structure, NodeData nodes = {});

  /// From edges between the nodes 0 to size - 1. Of repeated edges the shortest counts.
  static Graph from_edges(Index size, std::vector<Edge> edges, const EdgeOptions& options = {},
                          NodeData nodes = {});

  /// From one point per row.
  static Graph from_points(Matrix points, PointMetric metric = PointMetric::euclidean,
                           NodeData nodes = {});

  Index size() const;

  /// The structure matrix. A graph of edges or points computes it on each call and does not keep
  /// it.
  Matrix structure() const;

  const Matrix& features() const;
  const LabelMatrix& labels() const;
  const Vector& weights() const;
  const std::string& name() const;

  /// The library's own view of the graph.
  struct Data;
  const Data& data() const { return *data_; }
  explicit Graph(std::shared_ptr<const Data> data);

 private:
  std::shared_ptr<const Data> data_;
};

}  // namespace gromov
