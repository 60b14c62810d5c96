#pragma once

#include <vector>

#include "problem/problem.h"
#include "transport/linear_solver.h"

namespace gromov {

/// Lower bounds of the cost between prepared graphs with profiles, from cheap to tight. Each allows
/// for its own rounding.
class BoundCascade {
 public:
  static constexpr int kLevels = 3;

  /// 0 compares the graphs' mean profiles. 1 lets each row and column take its cheapest entry of
  /// the profile cost. 2 is the optimal transport for that cost.
  double bound(int level, const PreparedGraph& g, const PreparedGraph& h,
               const Objective& objective);

 private:
  double cheapest_entries();
  double optimal_transport();

  Problem problem_;
  Grid cost_;
  std::vector<double> column_least_;
  LinearSolver linear_solver_;
};

}  // namespace gromov
