#include "transport/sinkhorn.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/cancellation.h"
#include "kernels/dispatch.h"
#include "kernels/simplex.h"
#include "kernels/sinkhorn.h"

namespace gromov {
namespace {

constexpr double kLargestScale = 1e30;

/// Each column keeps an entry of the kernel whose exponent is no further below 0 than this.
constexpr double kLargestColumnGap = 100;

}  // namespace

void Sinkhorn::assign(std::span<const double> row_weights, std::span<const double> column_weights,
                      double regularization) {
  row_weights_ = row_weights;
  column_weights_ = column_weights;
  regularization_ = regularization;
  const int columns = padded(static_cast<int>(column_weights.size()));
  row_potential_.resize(row_weights.size());
  row_scale_.resize(row_weights.size());
  column_potential_.assign(columns, 0);
  column_sum_.resize(columns);
}

double Sinkhorn::solve(const Grid& cost, double tolerance, int& sweeps_left, Grid& plan) {
  const auto scale_rows = kernels<SinkhornKernels>().scale_rows;
  build_kernel(cost, plan);
  double error = 0;
  for (;;) {
    if (sweeps_left % 1024 == 0 || plan.size() > 10'000) checkpoint();
    scale_rows(plan.view(), row_weights_.data(), column_scale_.data(), row_scale_.data(),
               column_sum_.data());
    error = 0;
    for (int j = 0; j < cost.columns(); ++j) {
      error += std::abs(column_scale_[j] * column_sum_[j] - column_weights_[j]);
    }
    if (--sweeps_left <= 0 || error <= tolerance) break;

    bool is_extreme = false;
    for (int j = 0; j < cost.columns(); ++j) {
      const double scale = column_scale_[j] = column_weights_[j] / column_sum_[j];
      is_extreme |= scale > kLargestScale || scale < 1 / kLargestScale;
    }
    if (!is_extreme) continue;
    absorb_scales();
    build_kernel(cost, plan);
  }
  for (int i = 0; i < cost.rows(); ++i) {
    double* row = plan[i];
    const double row_scale = row_scale_[i];
    for (int j = 0; j < cost.columns(); ++j) row[j] *= row_scale * column_scale_[j];
  }
  absorb_scales();
  return error;
}

/// Sets the row potentials so that each row's largest entry is 1.
void Sinkhorn::build_kernel(const Grid& cost, Grid& gibbs) {
  std::vector<double>& negated = column_scale_;
  std::vector<double>& gap = column_sum_;
  negated.resize(column_potential_.size());
  std::ranges::transform(column_potential_, negated.begin(), [](double value) { return -value; });
  std::ranges::fill(gap, std::numeric_limits<double>::infinity());
  for (int i = 0; i < cost.rows(); ++i) {
    constexpr double kZero = 0;
    const double* row = cost[i];
    const double least = row_potential_[i] =
        kernels<SimplexKernels>()
            .cheapest_arc({row, 1, cost.columns(), 0}, 0, 1, &kZero, negated.data())
            .reduced_cost;
    for (int j = 0; j < cost.columns(); ++j) gap[j] = std::min(gap[j], row[j] + negated[j] - least);
  }
  for (int j = 0; j < cost.columns(); ++j) {
    if (gap[j] > kLargestColumnGap * regularization_) column_potential_[j] += gap[j];
  }
  gibbs.reshape(cost.rows(), cost.columns());
  kernels<SinkhornKernels>().gibbs_kernel(gibbs.view(), cost.view(), row_potential_.data(),
                                          column_potential_.data(), regularization_);
  std::ranges::fill(column_scale_, 1);
}

void Sinkhorn::absorb_scales() {
  for (std::size_t j = 0; j < column_weights_.size(); ++j) {
    column_potential_[j] += regularization_ * std::log(std::clamp(column_scale_[j], 1e-300, 1e300));
  }
}

void Sinkhorn::make_feasible(Grid& plan) {
  const int columns = plan.columns();
  std::ranges::fill(column_sum_, 0);
  for (int i = 0; i < plan.rows(); ++i) {
    for (int j = 0; j < columns; ++j) column_sum_[j] += plan[i][j];
  }
  // Columns with too much give it up, and each row spreads what it lost over those with too little.
  std::vector<double>& lack = column_sum_;
  double total_lack = 0;
  for (int j = 0; j < columns; ++j) {
    column_scale_[j] = std::min(1.0, column_weights_[j] / column_sum_[j]);
    total_lack += lack[j] = std::max(0.0, column_weights_[j] - column_sum_[j]);
  }
  for (int i = 0; i < plan.rows() && total_lack > 0; ++i) {
    double* row = plan[i];
    double lost = 0;
    for (int j = 0; j < columns; ++j) lost += row[j] * (1 - column_scale_[j]);
    for (int j = 0; j < columns; ++j)
      row[j] = row[j] * column_scale_[j] + lost / total_lack * lack[j];
  }
}

}  // namespace gromov
