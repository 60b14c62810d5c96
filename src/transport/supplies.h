#pragma once

#include <cstdint>
#include <limits>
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

/// How far rounding can move a reduced cost, as a share of a basis's largest potential.
inline double potential_rounding(std::int64_t nodes) {
  return (16 + static_cast<double>(nodes) / 4) * std::numeric_limits<double>::epsilon();
}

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
  /// Whether each side's weights are equal. The quantum is then 1 / (rows columns).
  bool is_uniform() const { return rounding_quanta_ == 0; }
  /// A quantum is 2 to this power of the units in which flows are counted.
  int perturbation_bits() const { return perturbation_bits_; }

  /// The plan that a basis stands for, without the flows that only perturbation or rounding made.
  void read_plan(const Basis& basis, Plan& plan) const;
  /// The second basis's plan minus the first's, taken place by place. An arc that has changed its
  /// place is listed twice.
  void read_change(const Basis& before, const Basis& after, Plan& change) const;

 private:
  /// 0 for a flow that only perturbation or rounding made.
  std::int64_t quanta_of(const BasisArc& arc) const;

  std::vector<std::int64_t> of_rows_;
  std::vector<std::int64_t> of_columns_;
  int root_ = 0;
  int perturbation_bits_ = 0;
  double quantum_ = 0;
  std::int64_t rounding_quanta_ = 0;
};

}  // namespace gromov
