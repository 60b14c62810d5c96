#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "barycenter/update.h"

namespace gromov {

/// A member's plan by rows, each scaled to sum to 1.
class Shares {
 public:
  Shares(const Member& member, int size, int heaviest)
      : graph(*member.graph),
        weight(member.weight),
        entries_(member.plan),
        first_(size + 1),
        heaviest_(heaviest) {
    std::vector<double> totals(size);
    for (const PlanEntry& entry : entries_) {
      ++first_[entry.row + 1];
      totals[entry.row] += entry.mass;
    }
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (PlanEntry& entry : entries_) entry.mass /= totals[entry.row];
  }

  std::span<const PlanEntry> of(int node) const {
    if (first_[node] == first_[node + 1]) node = heaviest_;
    return {entries_.data() + first_[node], entries_.data() + first_[node + 1]};
  }

  const PreparedGraph& graph;
  double weight;

 private:
  Plan entries_;
  std::vector<int> first_;
  int heaviest_;
};

}  // namespace gromov
