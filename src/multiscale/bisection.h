#pragma once

#include "base/random.h"
#include "multiscale/anchored_cost.h"

namespace gromov {

/// A cheap plan between all nodes: cuts both graphs into halves of matching mass, and those again,
/// down to blocks that are solved exactly. The plan lists its entries block by block.
Plan match_by_bisection(AnchoredCost& cost, Random& random);

}  // namespace gromov
