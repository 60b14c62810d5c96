#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "base/view.h"
#include "gromov/plan.h"

namespace gromov {

/// sum_ij values_ij plan_ij
inline double inner_product(ConstView values, std::span<const PlanEntry> plan) {
  double sum = 0;
  for (const PlanEntry& entry : plan) sum += values[entry.row][entry.column] * entry.mass;
  return sum;
}

inline void transpose(Plan& plan) {
  for (PlanEntry& entry : plan) std::swap(entry.row, entry.column);
}

inline void sort_by_position(Plan& plan) {
  std::sort(plan.begin(), plan.end(), [](const PlanEntry& a, const PlanEntry& b) {
    return std::tie(a.row, a.column) < std::tie(b.row, b.column);
  });
}

}  // namespace gromov
