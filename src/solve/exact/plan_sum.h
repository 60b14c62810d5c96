#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "gromov/plan.h"

namespace gromov {

/// Adds sparse plans in time proportional to their entries, in whatever order those are.
class PlanSum {
 public:
  void reshape(int rows, int columns) {
    columns_ = columns;
    // Cleared again here in case a cancelled solve left marks.
    place_.assign(rows * columns_, 0);
  }

  /// sum = a + factor b, without the entries that cancel. `sum` is neither of them, and `b` may
  /// hold a position more than once.
  void operator()(const Plan& a, double factor, const Plan& b, Plan& sum) {
    sum.resize(1 + a.size() + b.size());
    PlanEntry* entries = sum.data();
    std::int32_t last = 0;
    for (const PlanEntry& entry : a) entries[place_of(entry) = ++last] = entry;
    for (const PlanEntry& entry : b) {
      std::int32_t& place = place_of(entry);
      entries[0].mass = 0;
      const double added = factor * entry.mass;
      const double mass = entries[place].mass + added;
      last += place == 0 ? 1 : 0;
      place = place == 0 ? last : place;
      const bool remains = std::abs(mass) > kCancellation * std::abs(added);
      entries[place] = {entry.row, entry.column, static_cast<double>(remains) * mass};
    }
    std::size_t kept = 0;
    for (std::int32_t k = 1; k <= last; ++k) {
      const PlanEntry entry = entries[k];
      place_of(entry) = 0;
      entries[kept] = entry;
      kept += entry.mass != 0 ? 1 : 0;
    }
    sum.resize(kept);
  }

 private:
  static constexpr double kCancellation = 1e-13;

  std::int32_t& place_of(const PlanEntry& entry) {
    return place_[entry.row * columns_ + entry.column];
  }

  std::size_t columns_ = 0;
  std::vector<std::int32_t> place_;  ///< By position: its index in the sum, or 0.
};

}  // namespace gromov
