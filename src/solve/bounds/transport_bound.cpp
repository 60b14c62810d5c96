#include "solve/bounds/transport_bound.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "base/interleaved_sum.h"
#include "kernels/dispatch.h"
#include "kernels/minima.h"
#include "kernels/simplex.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// In a search among molecules, 22% of the pairs are left after one step, 9% after 8, 7% after 16,
/// and 3% after the simplex. Without momentum, or aiming at 1.3 times the limit, more are left.
constexpr int kAscentSteps = 12;
constexpr double kMomentum = 0.5;
constexpr double kAim = 1.1;

/// As shares of the largest cost or potential: the error of sums, and that of SmallSimplex.
constexpr double kSumError = 1e-10;
constexpr double kSmallSimplexError = 0x1p-14;

}  // namespace

void TransportBound::set_marginals(std::span<const double> rows, std::span<const double> columns) {
  rows_ = rows;
  columns_ = columns;
  has_basis_ = false;
}

double TransportBound::ascend(const Grid& cost, double limit) {
  const int rows = cost.rows();
  const int columns = cost.columns();
  const MinimaKernels& minima = kernels<MinimaKernels>();
  potentials_.resize(rows);
  direction_.assign(rows, 0);
  least_.resize(padded(columns));
  cheapest_row_.resize(padded(columns));
  minima.of_rows(cost.view(), potentials_.data());
  double reach = *std::ranges::max_element(potentials_);

  double best = 0;
  for (int step = 1;; ++step) {
    minima.of_columns(cost.view(), potentials_.data(), least_.data(), cheapest_row_.data());
    const double value = interleaved_sum(rows, [&](int i) { return rows_[i] * potentials_[i]; }) +
                         interleaved_sum(columns, [&](int j) { return columns_[j] * least_[j]; });
    best = std::max(best, value - kSumError * (value + reach));
    if (value > limit || std::isinf(limit) || step == kAscentSteps) return best;
    if (rows > 256) checkpoint();

    // Polyak's step along the mass that each row has left once the columns have taken theirs.
    for (int i = 0; i < rows; ++i) direction_[i] = kMomentum * direction_[i] + rows_[i];
    for (int j = 0; j < columns; ++j) direction_[cheapest_row_[j]] -= columns_[j];
    const double square =
        interleaved_sum(rows, [&](int i) { return direction_[i] * direction_[i]; });
    if (square < 1e-12) return best;
    const double length = (kAim * limit - value) / square;
    for (int i = 0; i < rows; ++i) potentials_[i] += length * direction_[i];
    reach += length * std::sqrt(square);
  }
}

double TransportBound::solve(const Grid& cost) {
  if (!has_basis_) {
    simplex_.set_marginals(rows_, columns_);
    simplex_.restart_greedily(cost.view());
    has_basis_ = true;
  }
  const double largest = kernels<SimplexKernels>().largest_size(cost.view());
  double value = inner_product(cost.view(), simplex_.solve(cost.view()));
  if (!simplex_.is_exact()) {
    const double error = kSmallSimplexError * largest;
    if (error <= value / 100) return value - error;
    simplex_.make_exact();
    value = inner_product(cost.view(), simplex_.solve(cost.view()));
  }
  return value - kSumError * largest;
}

}  // namespace gromov
