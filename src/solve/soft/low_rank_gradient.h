#pragma once

#include <array>
#include <cmath>

#include "problem/problem.h"

namespace gromov {

/// How the gradient changes with a dense plan, if the structures are cut to low rank. Distances
/// lose little by that, and a step then costs n m rank operations in place of n m (n + m).
class LowRankGradient {
 public:
  /// Returns whether it suits the problem, which outlives its use.
  bool assign(Problem& problem);

  /// About the share of a change that it gets wrong.
  double error() const { return std::sqrt(loss_); }

  /// Stands in for Problem::add_gradient().
  void add(const Grid& change, Grid& gradient);

 private:
  /// A structure is about basis image.
  struct Factors {
    Grid basis;  ///< Orthonormal columns.
    Grid image;
  };

  bool factorise(ConstView structure, Factors& factors);
  void apply_squares(const Factors& factors, std::vector<double>& values);
  void assign_product(Grid& out, ConstView a, ConstView b) const;

  Problem* problem_ = nullptr;
  std::array<Factors, 2> factors_;
  double loss_ = 0;  ///< The shares of the structures' variances that are cut off, added up.
  Grid wide_;
  Grid tall_;
  Grid core_;
  PlanSums sums_;
};

}  // namespace gromov
