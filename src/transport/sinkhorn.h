#pragma once

#include <span>
#include <vector>

#include "base/grid.h"

namespace gromov {

/// Entropic transport for a series of costs with the same marginals, each from the potentials
/// before.
///
/// The Gibbs kernel is taken relative to those potentials, and scales that grow large are absorbed
/// into them (Schmitzer 2019), so nothing overflows however small the regularization is.
class Sinkhorn {
 public:
  /// The weights are positive, sum to 1 and outlive their use.
  void assign(std::span<const double> row_weights, std::span<const double> column_weights,
              double regularization);

  /// Sweeps until the columns' sums are off by at most `tolerance` in all, or `sweeps_left` is used
  /// up, and returns that error. The rows' sums are met.
  double solve(const Grid& cost, double tolerance, int& sweeps_left, Grid& plan);

  /// Changes a plan with the right row sums by little more than its error, so that it meets the
  /// column sums too (Altschuler, Weed, Rigollet 2017).
  void make_feasible(Grid& plan);

 private:
  void build_kernel(const Grid& cost, Grid& gibbs);
  void absorb_scales();

  std::span<const double> row_weights_;
  std::span<const double> column_weights_;
  double regularization_ = 0;
  std::vector<double> row_potential_;
  std::vector<double> column_potential_;
  std::vector<double> row_scale_;
  std::vector<double> column_scale_;
  std::vector<double> column_sum_;
};

}  // namespace gromov
