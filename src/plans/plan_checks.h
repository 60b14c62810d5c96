#pragma once

#include <cmath>

#include "base/checks.h"
#include "gromov/matrix.h"
#include "gromov/plan.h"
#include "transport/plans.h"

namespace gromov {

/// The entries that have mass, sorted by position. Refuses a plan that does not fit the shape.
inline Plan checked_entries(Plan plan, Index rows, Index columns) {
  for (const auto [row, column, mass] : plan) {
    require(row >= 0 && row < rows && column >= 0 && column < columns, "plan[", row, ", ", column,
            "] lies outside the plan's shape (", rows, ", ", columns, ")");
    require(mass >= 0 && std::isfinite(mass), "plan[", row, ", ", column, "] is ", mass,
            ", but a mass is finite and not negative");
  }
  std::erase_if(plan, [](const PlanEntry& entry) { return entry.mass == 0; });
  sort_by_position(plan);
  return plan;
}

}  // namespace gromov
