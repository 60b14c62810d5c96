#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "gromov/graph.h"

namespace gromov {

/// A distribution of edge data. The share that was not added to it is that of "no edge".
class EdgeShares {
 public:
  void add(const EdgeData& data, Index row, double share);

  /// The mean of e(a, b) for two independent draws.
  double mean_cost() const;

  /// A lower bound of the mean of e(a, b), however a from this and b from the other are paired.
  double least_cost(const EdgeShares& other) const;

  /// Whether some edge has a lower mean cost to the draws than no edge has. If so, this writes the
  /// best one to the row.
  bool find_best_edge(EdgeData& data, Index row) const;

 private:
  double variance(Index column) const;

  Index label_columns_ = 0;
  double of_edges_ = 0;
  std::map<std::pair<Index, std::int64_t>, double> of_labels_;  ///< By column and label.
  Vector means_;
  Vector mean_squares_;
};

}  // namespace gromov
