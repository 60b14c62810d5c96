#pragma once

#include "solve/levels/search.h"

namespace gromov::multiscale {

/// A soft plan has about this many entries, or else so many for each node.
inline constexpr int kSoftEntries = 2'000'000;
inline constexpr int kLeastSoftBlock = 32;

/// Turns a plan of matches at the last level into the entropic one with the same sums, as far as
/// blocks of its entries can hold that. Returns the number of steps.
int soften(Candidate& candidate, const Level& level, const Model& model,
           const SearchOptions& options, Random& random, Threads threads);

}  // namespace gromov::multiscale
