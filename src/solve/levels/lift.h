#pragma once

#include "solve/levels/hierarchy.h"

namespace gromov::multiscale {

/// The plan at the level with one part a side.
Plan only_plan(const Level& top);

/// The mass that the plan moves from or to each part of a side.
std::vector<double> sums_of(const Plan& plan, std::size_t parts, int side);

/// Divides each entry of a plan at `coarse` among the children of its parts, in no special way.
/// On a side with a penalty, each child gets the same multiple of its mass as its parent has.
Plan lift(const Plan& plan, const Level& coarse, const Level& fine, const Model& model);

}  // namespace gromov::multiscale
