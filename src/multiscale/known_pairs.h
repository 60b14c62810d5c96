#pragma once

// The caller's landmarks: pairs of nodes that are known to correspond. Those of a sketch are
// something else.

#include <span>

#include "multiscale/model.h"

namespace gromov::multiscale {

/// Adds the distances to the pairs' nodes to each node's data, weighted so that the pairs pull as
/// hard as the whole plan does. The search then keeps to plans that agree with them.
void steer_by_pairs(Model& model, std::array<NodePoints, 2>& nodes, DistancePair& distances,
                    std::span<const Landmark> pairs);

/// Sorted, and with the masses at each position summed.
Plan merged_by_position(Plan plan);

/// Exchanges mass until the lighter node of each pair has no other partner. The plan keeps its
/// marginals, or stays a matching, and comes back sorted.
void pin_pairs(Plan& plan, std::span<const Landmark> pairs, bool is_matching);

}  // namespace gromov::multiscale
