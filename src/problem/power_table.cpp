#include "problem/power_table.h"

#include <algorithm>
#include <utility>

#include "base/cancellation.h"
#include "base/power.h"
#include "kernels/dispatch.h"
#include "kernels/gradient.h"

namespace gromov {
namespace {

/// The losses for all rows of a structure are kept if they fit in 1 MiB.
constexpr int kMostLosses = 1 << 17;
constexpr std::size_t kEntriesAtATime = 64;

}  // namespace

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

void PowerTable::assign(double order, int largest_in_a, int largest_in_b) {
  const int largest = std::max(largest_in_a, largest_in_b);
  values_ = largest_in_a + 1;
  sources_.clear();
  if (order == order_ && 2 * largest < std::ssize(powers_)) return;
  order_ = order;
  powers_.clear();
  for (int gap = -largest; gap <= largest; ++gap) powers_.push_back(absolute_power(gap, order));
}

void PowerTable::add_power_differences(Grid& out, ConstView a, ConstView b,
                                       std::span<const PlanEntry> entries, double factor) {
  if (sources_.empty()) {
    sources_.assign(b.rows <= kMostLosses / values_ / b.columns ? b.rows : 1, nullptr);
    losses_.assign_zeros(static_cast<int>(sources_.size()) * values_, b.columns);
  }
  // Entries go together only if each row of b has a block of its own.
  const std::size_t batch = std::ssize(sources_) == b.rows ? kEntriesAtATime : 1;
  for (std::size_t done = 0; done < entries.size(); done += batch) {
    if (a.columns > 128) checkpoint();
    picks_.clear();
    for (const auto [k, l, mass] : entries.subspan(done, std::min(batch, entries.size() - done))) {
      picks_.push_back({k, block_for(b, l) * values_, factor * mass});
    }
    kernels<GradientKernels>().add_picked_rows(out.view(), a, losses_.view(), picks_.data(),
                                               std::ssize(picks_));
  }
}

int PowerTable::block_for(ConstView b, int row) {
  const int block = std::ssize(sources_) == b.rows ? row : 0;
  if (std::exchange(sources_[block], b[row]) == b[row]) return block;
  const View<double> losses{losses_[block * values_], values_, b.columns, losses_.view().stride};
  for (int j = 0; j < b.columns; ++j) {
    const double* powers = centre() - static_cast<int>(b[row][j]);
    for (int value = 0; value < losses.rows; ++value) losses[value][j] = powers[value];
  }
  return block;
}

}  // namespace gromov
