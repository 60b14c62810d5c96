#include "transport/working_cost.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/infinity.h"
#include "base/memory.h"

namespace gromov {
namespace {

/// The largest finite cost of a row, after checking each.
double largest_allowed(const MatrixRef& cost, Index i) {
  double largest = -kInfinity;
  for (Index j = 0; j < cost.cols(); ++j) {
    const double value = cost(i, j);
    require(!std::isnan(value), "cost[", i, ", ", j, "] is NaN");
    if (value == kInfinity) continue;
    require(std::abs(value) <= kLargestCost, "cost[", i, ", ", j, "] is ", value,
            ", but costs must be +inf or at most ", kLargestCost, " in size");
    largest = std::max(largest, value);
  }
  return largest;
}

}  // namespace

WorkingCost::WorkingCost(const MatrixRef& cost)
    : cost_(cost),
      row_least_(cost.rows()),
      column_least_(Vector::Constant(cost.cols(), kInfinity)) {
  double range = 0;
  bool has_forbidden = false;
  for (Index i = 0; i < cost.rows(); ++i) {
    checkpoint();
    const auto row = cost.row(i).transpose().array();
    const bool is_ordinary = row.abs().sum() <= kLargestCost;
    const double largest = is_ordinary ? row.maxCoeff() : largest_allowed(cost, i);
    has_forbidden |= !is_ordinary && row.maxCoeff() == kInfinity;
    row_least_[i] = largest == -kInfinity ? 0 : row.minCoeff();
    column_least_ = column_least_.array().min(row - row_least_[i]);
    range = std::max(range, largest - row_least_[i]);
  }
  std::replace(column_least_.begin(), column_least_.end(), kInfinity, 0.0);
  if (has_forbidden) cut_at(ceiling_for(range > 0 ? range : 1));
}

ConstView WorkingCost::view() const {
  const MatrixRef values = is_reduced() ? MatrixRef(reduced_) : cost_;
  return {values.data(), static_cast<int>(values.rows()), static_cast<int>(values.cols()),
          values.outerStride()};
}

double WorkingCost::ceiling_for(double largest_used) const {
  return 2 * static_cast<double>(std::min(cost_.rows(), cost_.cols())) * largest_used;
}

void WorkingCost::cut_at(double ceiling) {
  if (!is_reduced())
    require_memory(sizeof(double) * static_cast<double>(cost_.size()), "transport");
  ceiling_ = ceiling;
  reduced_.resize(cost_.rows(), cost_.cols());
  for (Index i = 0; i < cost_.rows(); ++i) {
    checkpoint();
    for (Index j = 0; j < cost_.cols(); ++j) reduced_(i, j) = std::min(reduced(i, j), ceiling);
  }
}

}  // namespace gromov
