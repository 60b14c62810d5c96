#pragma once

#include <optional>

#include "graph/shortest_paths.h"

namespace gromov {

/// Work that takes a row for every node, or for every entry of a plan, is done in full up to here.
inline constexpr Index kAffordableRows = 2500;

/// Single rows and columns of the structure matrix of a graph of points or of shortest paths.
class DistanceRows {
 public:
  explicit DistanceRows(const Graph& graph);

  const Graph& graph() const { return graph_; }
  bool is_directed() const { return backward_.has_value(); }

  /// The distances from `node` to all nodes, valid until the next call of from() or to().
  const Vector& from(int node);
  /// The distances from all nodes to `node`.
  const Vector& to(int node);

 private:
  const Vector& search(PathSearch& paths, int node);
  double unreachable();

  Graph graph_;
  std::optional<PathSearch> forward_;
  std::optional<PathSearch> backward_;
  std::optional<double> unreachable_;
  Eigen::MatrixXd points_;  ///< Column-major, so that a loop over the nodes vectorises.
  Vector row_;
};

}  // namespace gromov
