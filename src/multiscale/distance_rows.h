#pragma once

#include <array>
#include <optional>
#include <span>

#include "base/threads.h"
#include "graph/shortest_paths.h"
#include "multiscale/renumber.h"

namespace gromov::multiscale {

/// Work that takes a row for every node, or for every entry of a plan, is done in full up to here.
inline constexpr Index kAffordableRows = 2500;

/// How many rows to ask for at a time.
inline constexpr int kRowBatch = 16;

/// Rows and columns of a graph's structure matrix, without building it.
class DistanceRows {
 public:
  /// `renumbered` outlives this.
  DistanceRows(const RenumberedGraph& renumbered, Threads threads);

  const Graph& graph() const { return graph_; }
  bool is_directed() const { return is_directed_; }

  /// For each of `nodes`, a row of its distances to all nodes, or with `direction` 1 from them.
  /// Valid until the next call.
  const Matrix& measure(std::span<const int> nodes, int direction = 0);

 private:
  void read_matrix(const Matrix& matrix, std::span<const int> nodes, int direction);
  void measure_points(const PointList& cloud, std::span<const int> nodes);
  void search(std::vector<PathSearch>& paths, std::span<const int> nodes);
  double unreachable();

  const RenumberedGraph& renumbered_;
  const Graph& graph_;
  Threads threads_;
  bool is_directed_ = false;
  std::array<std::vector<PathSearch>, 2> paths_;  ///< By direction, then thread.
  std::optional<double> unreachable_;
  Matrix rows_;
};

using DistancePair = std::array<DistanceRows, 2>;

/// 2 if either graph is directed, else 1.
inline int directions_of(const DistancePair& pair) {
  return pair[0].is_directed() || pair[1].is_directed() ? 2 : 1;
}

}  // namespace gromov::multiscale
