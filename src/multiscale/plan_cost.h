#pragma once

#include <optional>

#include "base/random.h"
#include "multiscale/distance_rows.h"
#include "problem/objective.h"

namespace gromov {

struct Estimate {
  double value = 0;
  std::optional<double> standard_error{};  ///< None for an exact value.
};

/// The objective at `plan`. The feature term is always exact, and so is the structure term of a
/// plan with few entries. Otherwise that is an unbiased estimate.
Estimate plan_cost(const Plan& plan, DistanceRows& g, DistanceRows& h, const Objective& objective,
                   Random& random);

}  // namespace gromov
