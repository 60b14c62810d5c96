#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/grid.h"
#include "transport/linear_solver.h"

namespace gromov {

/// Lower bounds of optimal transport, for costs that are not negative. Each allows for its own
/// rounding.
class TransportBound {
 public:
  /// The weights outlive their use.
  void set_marginals(std::span<const double> rows, std::span<const double> columns);

  /// From a few steps of ascent in the dual problem, which try to get above `limit`. If that is
  /// infinite, each row and column just takes its cheapest entry.
  double ascend(const Grid& cost, double limit);

  /// The optimum. Calls with the same marginals start from the plan before.
  double solve(const Grid& cost);

 private:
  std::span<const double> rows_;
  std::span<const double> columns_;
  std::vector<double> potentials_;
  std::vector<double> direction_;
  std::vector<double> least_;
  std::vector<std::int64_t> cheapest_row_;
  LinearSolver simplex_;
  bool has_basis_ = false;
};

}  // namespace gromov
