#pragma once

#include "base/random.h"
#include "multiscale/anchored_cost.h"

namespace gromov {

/// Groups the plan's entries into new blocks, by where their nodes on one side lie, and solves each
/// exactly. That mends the seams between earlier blocks, keeps the marginals, and cannot raise the
/// cost. The result lists its entries block by block, and may list a position twice.
Plan polish(const Plan& plan, int side, AnchoredCost& cost, Random& random);

}  // namespace gromov
