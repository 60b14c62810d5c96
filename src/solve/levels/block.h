#pragma once

#include "solve/levels/linear_cost.h"

namespace gromov::multiscale {

struct BlockSide {
  std::vector<int> parts;  ///< In order, but for kNoPart, which comes last.
  Vector masses;
};

std::array<BlockSide, 2> sides_of(const Plan& block);

/// What becomes of a node whose partner lies in another block.
enum class Strays {
  absorbed,  ///< The optimal plan, in which a chain of nodes each move a little.
  isolated,  ///< The optimum of a concave cost, in which the stray alone is matched badly.
};

/// The cheapest plan with the same marginals as these few entries. Free columns may take any mass.
Plan solve_block(const Plan& block, const LinearCost& cost, Strays strays = Strays::absorbed);

}  // namespace gromov::multiscale
