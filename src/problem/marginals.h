#pragma once

namespace gromov {

/// What the sums of a plan's rows and columns must be.
struct Marginals {
  enum class Kind {
    fixed,         ///< The graphs' weights.
    partial,       ///< At most the weights, and `mass` in all.
    free_columns,  ///< The rows' weights, and anything for the columns.
    matching,      ///< The same for every row, and each column takes one row or none.
  };

  Kind kind = Kind::fixed;
  double mass = 1;

  bool are_fixed() const { return kind == Kind::fixed; }
  /// Whether the rows and the columns are bound alike.
  bool are_symmetric() const { return kind != Kind::free_columns; }
};

}  // namespace gromov
