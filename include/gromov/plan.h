#pragma once

#include <cstdint>
#include <vector>

namespace gromov {

/// The mass that a plan moves from item `row` of the first input to item `column` of the second.
struct PlanEntry {
  std::int32_t row = 0;
  std::int32_t column = 0;
  double mass = 0;

  friend bool operator==(const PlanEntry&, const PlanEntry&) = default;
};

/// The nonzero entries of a transport plan, each position at most once.
using Plan = std::vector<PlanEntry>;

}  // namespace gromov
