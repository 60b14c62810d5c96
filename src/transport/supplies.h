#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gromov/plan.h"

namespace gromov {

struct BasisArc {
  std::int32_t row;
  std::int32_t column;
  std::int64_t flow;
};

/// A spanning tree of the rows and columns, with a positive flow on each arc.
using Basis = std::vector<BasisArc>;

/// The marginals of a transport problem as integers, perturbed so that no basis has a zero flow.
///
/// Masses are whole multiples of a quantum, and every node but the root supplies one unit more,
/// a unit being far below the quantum. No proper subset of the nodes then balances, so each pivot
/// moves flow and lowers the cost: the simplex cannot cycle. Uniform weights are represented
/// exactly, and others to about (rows + columns) / 2^60.
class Supplies {
 public:
  /// Each side's weights sum to 1.
  void assign(std::span<const double> row_weights, std::span<const double> column_weights);

  int rows() const { return static_cast<int>(of_rows_.size()); }
  int columns() const { return static_cast<int>(of_columns_.size()); }
  const std::vector<std::int64_t>& of_rows() const { return of_rows_; }
  const std::vector<std::int64_t>& of_columns() const { return of_columns_; }
  /// The heaviest column.
  int root() const { return root_; }

  /// The plan that a basis stands for, without the flows that only perturbation or rounding made.
  void read_plan(const Basis& basis, Plan& plan) const;

 private:
  std::vector<std::int64_t> of_rows_;
  std::vector<std::int64_t> of_columns_;
  int root_ = 0;
  int perturbation_bits_ = 0;
  double quantum_ = 0;
  std::int64_t rounding_quanta_ = 0;
};

}  // namespace gromov
