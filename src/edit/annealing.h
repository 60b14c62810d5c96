#pragma once

#include <vector>

#include "base/random.h"
#include "edit/node_mapping.h"

namespace gromov {

/// Simulated annealing from a column for each row, for a number of moves that follows the graphs'
/// size. `heat` is the chance, at the start, of accepting one more edit.
void anneal_mapping(const EditPair& pair, const std::vector<int>& start, double heat,
                    Random& random, BestMapping& best);

}  // namespace gromov
