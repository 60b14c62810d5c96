#include "transport/dense_plans.h"

#include <algorithm>

#include "base/interleaved_sum.h"
#include "kernels/dense_plan.h"
#include "kernels/dispatch.h"

namespace gromov {

double inner_product(const Grid& a, const Grid& b, Threads threads) {
  return sum_over_rows(a, 1, threads, [&](int i) {
    return kernels<DensePlanKernels>().inner_product(a[i], b[i], padded(a.columns()));
  });
}

double negative_entropy(const Grid& plan, Threads threads) {
  return sum_over_rows(plan, 6, threads, [&](int i) {
    return kernels<DensePlanKernels>().negative_entropy(plan[i], padded(plan.columns()));
  });
}

void assign_sums(PlanSums& sums, const Grid& plan) {
  const int columns = plan.columns();
  sums[0].assign(padded(plan.rows()), 0);
  sums[1].assign(padded(columns), 0);
  double* column_sums = sums[1].data();
  for (int i = 0; i < plan.rows(); ++i) {
    const double* row = plan[i];
    sums[0][i] = interleaved_sum(columns, [&](int j) { return row[j]; });
    for (int j = 0; j < columns; ++j) column_sums[j] += row[j];
  }
}

void round_onto(Grid& plan, const PlanSums& wanted, PlanSums& scratch) {
  const int columns = plan.columns();
  // Lines with too much give it up, and what is missing then is spread over those with too little.
  const auto replace_sums = [&](auto replacement) {
    assign_sums(scratch, plan);
    for (const int side : {0, 1}) {
      std::ranges::transform(scratch[side], wanted[side], scratch[side].begin(), replacement);
    }
  };
  const auto& [by_row, by_column] = scratch;
  replace_sums([](double sum, double goal) { return sum > goal ? goal / sum : 1; });
  for (int i = 0; i < plan.rows(); ++i) {
    double* row = plan[i];
    const double kept = by_row[i];
    for (int j = 0; j < columns; ++j) row[j] *= std::min(kept, by_column[j]);
  }
  replace_sums([](double sum, double goal) { return std::max(0.0, goal - sum); });
  const auto total = [](const std::vector<double>& lacks) {
    return interleaved_sum(std::ssize(lacks), [&](int k) { return lacks[k]; });
  };
  const double total_lack = std::max(total(by_row), total(by_column));
  for (int i = 0; i < plan.rows() && total_lack > 0; ++i) {
    double* row = plan[i];
    const double share = by_row[i] / total_lack;
    for (int j = 0; j < columns; ++j) row[j] += share * by_column[j];
  }
}

}  // namespace gromov
