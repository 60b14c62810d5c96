#pragma once

#include <cstdint>

#include "gromov/plan.h"

namespace gromov {

struct Solution {
  double cost = 0;
  Plan plan;  ///< Between the prepared nodes of the first and the second graph, in no order.
  bool converged = true;
  std::int64_t iterations = 0;
  bool optimal = false;  ///< Whether the cost is proven to be the minimum.
};

}  // namespace gromov
