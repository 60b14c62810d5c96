#pragma once

#include <array>
#include <cstdint>

#include "gromov/plan.h"

namespace gromov {

struct Solution {
  double cost = 0;
  Plan plan;  ///< Between the prepared nodes of the first and the second graph, in no order.
  bool converged = true;
  std::int64_t iterations = 0;
  bool optimal = false;  ///< Whether the cost is proven to be the minimum.
  double distance = 0;   ///< cost^(1/q), also where the cost has underflowed.
  /// By effort: the plan that it ends with, if the search went on from there; otherwise empty.
  std::array<Plan, 2> earlier_plans{};
};

}  // namespace gromov
