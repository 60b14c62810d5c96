#include "problem/power_table.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/power.h"
#include "kernels/dispatch.h"
#include "kernels/gradient.h"

namespace gromov {

int PowerTable::largest_whole_number(const Grid& structure) {
  // With more values than nodes, the rows of losses would outgrow the gradient.
  const double limit = std::max(structure.rows(), 32);
  double largest = 0;
  for (int i = 0; i < structure.rows(); ++i) {
    for (const double value : std::span(structure[i], structure.columns())) {
      if (value < 0 || value > limit || value != static_cast<int>(value)) return -1;
      largest = std::max(largest, value);
    }
  }
  return static_cast<int>(largest);
}

void PowerTable::assign(double order, int largest) {
  if (order == order_ && 2 * largest < std::ssize(powers_)) return;
  order_ = order;
  powers_.clear();
  for (int gap = -largest; gap <= largest; ++gap) powers_.push_back(absolute_power(gap, order));
}

void PowerTable::add_power_differences(Grid& out, ConstView a, ConstView b,
                                       std::span<const PlanEntry> entries, double factor) {
  picks_.resize(a.columns);
  for (const auto [k, l, mass] : entries) {
    if (a.columns > 128) checkpoint();
    int largest = 0;
    for (int i = 0; i < a.columns; ++i) {
      picks_[i] = {i, static_cast<int>(a[k][i]), mass};
      largest = std::max(largest, picks_[i].column);
    }
    losses_.assign_zeros(largest + 1, b.columns);
    const View<double> losses = losses_.view();
    for (int j = 0; j < b.columns; ++j) {
      const double* powers = centre() - static_cast<int>(b[l][j]);
      for (int value = 0; value <= largest; ++value) losses[value][j] = powers[value];
    }
    kernels<GradientKernels>().add_sparse_product(out.view(), losses, picks_.data(), a.columns,
                                                  factor);
  }
}

}  // namespace gromov
