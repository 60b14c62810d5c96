#pragma once

#include "solve/levels/block.h"

namespace gromov::multiscale {

/// Groups the plan's entries into blocks of about `block_size` parts a side at most, by where their
/// parts on one side lie. `blur` moves them at random first, by so much of the root of a cost.
std::vector<Plan> blocks_of(const Plan& plan, int side, const LinearCost& cost, int block_size,
                            double blur, Random& random, Threads threads);

/// Solves each such block exactly. That keeps the marginals, and with absorbed strays cannot raise
/// the cost. The result lists its entries block by block, and may list a position twice.
Plan polish(const Plan& plan, int side, const LinearCost& cost, int block_size, Strays strays,
            Random& random, Threads threads);

}  // namespace gromov::multiscale
