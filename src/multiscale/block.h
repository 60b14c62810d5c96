#pragma once

#include <array>
#include <vector>

#include "multiscale/anchored_cost.h"

namespace gromov {

/// Blocks are cut until they have at most this many nodes a side.
inline constexpr int kBlockNodes = 128;

/// Some or all of a node's weight.
struct Share {
  int node;
  double mass;
};

/// A part of a transport problem: shares of g and of h, of equal total mass but for rounding.
using Block = std::array<std::vector<Share>, 2>;

/// What becomes of a node whose partner lies in another block.
enum class Strays {
  absorbed,  ///< The optimal plan, in which a chain of nodes each move a little.
  isolated,  ///< The optimum of a concave cost, in which the stray alone is matched badly.
};

/// Appends the block's plan to `plan`. A node may have several shares in the block.
void solve_block(Block block, AnchoredCost& cost, Strays strays, Plan& plan);

}  // namespace gromov
