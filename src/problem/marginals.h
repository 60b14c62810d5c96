#pragma once

#include <array>

namespace gromov {

/// What the sums of a plan's rows and columns must be.
struct Marginals {
  enum class Kind {
    fixed,         ///< The graphs' weights.
    partial,       ///< At most the weights, and `mass` in all.
    free_columns,  ///< The rows' weights, and anything for the columns.
    matching,      ///< The same for every row, and each column takes one row or none.
    penalised,     ///< Anything, at `penalty` times the divergence from the weights.
  };

  Kind kind = Kind::fixed;
  double mass = 1;
  std::array<double, 2> penalty{};  ///< For rows and columns. Infinity keeps that marginal.

  bool are_fixed() const { return kind == Kind::fixed; }
  /// Whether the rows and the columns are bound alike.
  bool are_symmetric() const { return kind != Kind::free_columns && penalty[0] == penalty[1]; }
};

}  // namespace gromov
