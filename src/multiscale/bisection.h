#pragma once

#include "base/random.h"
#include "multiscale/block.h"

namespace gromov {

/// A cheap plan between all nodes: cuts both graphs into halves of matching mass, and those again,
/// down to blocks that are solved exactly. The plan lists its entries block by block.
/// Isolated strays are then matched among themselves, which suits graphs that are nearly copies.
Plan match_by_bisection(AnchoredCost& cost, Strays strays, Random& random);

}  // namespace gromov
