#pragma once

#include "gromov/matrix.h"
#include "gromov/plan.h"

namespace gromov {

struct TransportResult {
  double cost = 0;
  double distance = 0;  ///< cost^(1/p); for transport(), the cost itself.
  Plan plan{};          ///< Sorted by row, then column.
  /// An optimal dual solution: row_potentials[i] + column_potentials[j] <= cost(i, j), with
  /// equality where the plan moves mass.
  Vector row_potentials{};
  Vector column_potentials{};
  std::int64_t iterations = 0;  ///< Simplex pivots.
};

/// The exact minimum of sum_ij cost_ij T_ij over plans T with row sums a and column sums b.
///
/// The totals of a and b must agree to 1e-6 relative. An empty one is uniform, with the other's
/// total or 1. A cost of +infinity forbids its pair.
TransportResult transport(const MatrixRef& cost, const VectorRef& a = Vector(),
                          const VectorRef& b = Vector());

struct WassersteinOptions {
  double p = 2;  ///< At least 1.
};

/// transport() between the rows of x and of y for the cost |x_i - y_j|^p. Weights are normalised.
/// The plan and the distance are right even where the cost underflows to 0.
TransportResult wasserstein(const MatrixRef& x, const MatrixRef& y, const VectorRef& a = Vector(),
                            const VectorRef& b = Vector(), const WassersteinOptions& options = {});

}  // namespace gromov
