#pragma once

#include <vector>

#include "solve/networks/beliefs.h"

namespace gromov::networks {

/// A column of its own for every row. The most believed pairs come first. A row that is left takes
/// the free column that keeps the most links, or else one with like data. Exchanges then mend
/// dense groups, in which beliefs stay spread.
std::vector<int> rounded(const NetworkPair& pair, const Beliefs& beliefs, const Likeness& likeness);

}  // namespace gromov::networks
