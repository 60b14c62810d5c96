#pragma once

#include <cmath>

#include "base/power.h"
#include "gw/objective.h"

namespace gromov {

/// d(a_i, a'_j)^feature_power, for node i of g and node j of h.
inline double feature_cost(const Graph& g, Index i, const Graph& h, Index j,
                           const Objective& objective) {
  if (objective.node_cost == NodeCost::none) return 0;
  const double distance =
      objective.node_cost == NodeCost::euclidean
          ? (g.features().row(i) - h.features().row(j)).norm()
          : static_cast<double>((g.labels().row(i).array() != h.labels().row(j).array()).count());
  return absolute_power(distance, objective.feature_power);
}

}  // namespace gromov
