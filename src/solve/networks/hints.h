#pragma once

#include <vector>

#include "solve/networks/network.h"

namespace gromov::networks {

/// A column that looks like a row, with a rough chance that it is the partner.
struct Hint {
  int column;
  float chance;
};

/// For each row, up to `count` columns that resemble it in their own data, in that of their
/// neighbours, and in the degrees around them. They are sought in a few trees of near points, so
/// the work for a row is bounded, and some of the nearest are missed.
std::vector<std::vector<Hint>> hints_for(const NetworkPair& pair, int count, std::uint64_t seed,
                                         Threads threads);

}  // namespace gromov::networks
