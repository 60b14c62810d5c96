#pragma once

namespace gromov {

/// How far a target lies from a plan.
struct PlanGap {
  double distance = 0;    ///< The sum of the absolute differences.
  double divergence = 0;  ///< At most KL(plan | target), and equal to it to second order.
  double trend = 0;       ///< The inner product of the difference with another matrix.

  PlanGap& operator+=(const PlanGap& other) {
    distance += other.distance;
    divergence += other.divergence;
    trend += other.trend;
    return *this;
  }
};

/// Loops over the entries of dense plans and their sums. `count` includes padding, which is 0.
struct DensePlanKernels {
  double (*inner_product)(const double* a, const double* b, int count);

  /// sum += factor term
  void (*add_multiple)(double* sum, double factor, const double* term, int count);

  /// sum_k plan[k] log plan[k]
  double (*negative_entropy)(const double* plan, int count);

  /// Subtracts `plan` from `target`.
  PlanGap (*subtract_plan)(double* target, const double* plan, const double* other, int count);

  static const DensePlanKernels& portable();
  static const DensePlanKernels& avx2();
  static const DensePlanKernels& avx512();
};

}  // namespace gromov
