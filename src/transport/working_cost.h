#pragma once

#include <limits>

#include "base/view.h"
#include "gromov/matrix.h"

namespace gromov {

/// Leaves room to add up many costs.
inline constexpr double kLargestCost = 1e280;

/// The costs as the simplex sees them: as given, or else reduced and cut off at a ceiling.
///
/// A huge cost in the basis, even without flow, drowns the others in the potentials' rounding.
/// Taking the least cost from each row and column changes no optimal plan. Then, if some plan uses
/// no cost above U, no optimal plan uses one above U min(n, m), as it differs from that plan by
/// cycles that each drop at most min(n, m) arcs. So a ceiling above that changes nothing either.
class WorkingCost {
 public:
  /// Checks the costs, which outlive this object, and replaces infinite ones by a ceiling.
  explicit WorkingCost(const MatrixRef& cost);

  ConstView view() const;
  bool is_reduced() const { return reduced_.size() > 0; }
  double ceiling() const { return ceiling_; }

  const Vector& row_least() const { return row_least_; }
  const Vector& column_least() const { return column_least_; }
  double reduced(Index i, Index j) const { return cost_(i, j) - row_least_[i] - column_least_[j]; }

  /// A harmless ceiling, given a plan's largest reduced cost.
  double ceiling_for(double largest_used) const;
  void cut_at(double ceiling);

 private:
  const MatrixRef& cost_;
  Vector row_least_;
  Vector column_least_;
  Matrix reduced_;
  double ceiling_ = std::numeric_limits<double>::infinity();
};

}  // namespace gromov
