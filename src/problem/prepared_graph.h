#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/grid.h"
#include "graph/canonical_order.h"

namespace gromov {

struct PreparedEdges;
struct Sketch;

/// A graph as the solver reads it: its nodes of positive weight, in canonical order and within that
/// by mean distance. Made by prepare(), and then only read, by any number of threads.
struct PreparedGraph {
  /// The number of parts of equal mass into which a profile is cut.
  static constexpr int kProfileParts = 16;

  std::vector<int> original;  ///< Each node's index in the caller's graph.
  std::vector<double> weights;
  Grid structure;
  Grid transposed;  ///< Empty if the structure is symmetric.
  Grid node_data;   ///< One column per node: its features, or the bits of its labels.
  /// Row 0 holds the weighted means of the structure's rows, and row 1 those of its columns.
  Grid means;
  /// One column per node: the means of the parts of its sorted row. See add_profiles().
  Grid profiles;
  std::array<double, kProfileParts> mean_profile{};
  double mean_square = 0;  ///< Of the structure.
  /// Of the structure, if it holds only small whole numbers, and else -1.
  int largest_whole_number = -1;

  /// For a factored loss, the means of its first() and second() over the structure.
  double mean_first = 0;
  double mean_second = 0;
  /// As `structure`, `transposed` and `means` for the loss's factor(), if it has its own.
  Grid factor;
  Grid transposed_factor;
  Grid own_factor_means;

  std::shared_ptr<const PreparedEdges> edges;  ///< Null unless the objective reads edge data here.
  std::shared_ptr<const Sketch> sketch;        ///< Null unless it was asked for.

  /// Equal for graphs that are the same up to numbering.
  Fingerprint fingerprint;

  int size() const { return static_cast<int>(weights.size()); }
  bool is_symmetric() const { return transposed.rows() == 0; }
  /// The structure for side 0, and its transpose for side 1.
  ConstView side(int which) const {
    return which == 0 || is_symmetric() ? structure.view() : transposed.view();
  }
  /// The same for the loss's factor().
  ConstView factor_side(int which) const {
    if (factor.rows() == 0) return side(which);
    return which == 0 || is_symmetric() ? factor.view() : transposed_factor.view();
  }
  const Grid& factor_means() const { return factor.rows() == 0 ? means : own_factor_means; }
};

}  // namespace gromov
