#pragma once

#include <optional>

#include "base/random.h"
#include "multiscale/distance_rows.h"
#include "problem/objective.h"

namespace gromov::multiscale {

struct Estimate {
  double value = 0;
  std::optional<double> standard_error{};  ///< None for an exact value.
};

/// The two terms of the objective, each with its weight.
struct PlanCost {
  double node = 0;
  Estimate structure;
};

/// The node term is always exact, and so is the structure term of a plan with few entries.
/// Otherwise that is an unbiased estimate.
PlanCost plan_cost(const Plan& plan, DistancePair& distances, const Objective& objective,
                   Random& random, Threads threads);

}  // namespace gromov::multiscale
