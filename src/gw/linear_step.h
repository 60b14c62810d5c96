#pragma once

#include <vector>

#include "gw/problem.h"
#include "transport/linear_solver.h"

namespace gromov {

/// Finds the vertex of a problem's feasible plans that is best for a linear cost.
///
/// Partial plans are full ones with one more row and column, which take the unmatched mass. With
/// free column weights, each row simply takes its cheapest column. In both cases costs are not
/// negative.
class LinearStep {
 public:
  /// The problem outlives its use. A restart follows.
  void assign(const Problem& problem);

  /// See FirstBasis.
  void restart_in_order();
  void restart_greedily(const Grid& cost);

  /// Optimal, or nearly so while !is_exact(). Valid until the next call.
  const Plan& solve(const Grid& cost);

  void make_exact();
  bool is_exact() const { return is_semirelaxed() || solver_.is_exact(); }

 private:
  bool is_semirelaxed() const { return problem_->objective().variant.semirelaxed; }
  double mass() const { return problem_->objective().variant.mass; }
  ConstView solver_cost(const Grid& cost);

  const Problem* problem_ = nullptr;
  LinearSolver solver_;
  std::vector<double> extended_weights_[2];
  Grid extended_cost_;
  Plan vertex_;
};

}  // namespace gromov
