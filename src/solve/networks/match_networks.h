#pragma once

#include <optional>

#include "base/threads.h"
#include "gromov/match.h"

namespace gromov {

/// The pairs of align_networks() with their FGW cost, or nothing if the pair is another method's.
/// It takes two adjacency matrices if they are small worlds that the dense method is too slow for,
/// or if one is a part of the other and has node data or landmarks to place it. FGW charges for the
/// edges that only the whole has, so there its best matching is a wrong one.
std::optional<MatchResult> match_if_networks(const Graph& g, const Graph& h,
                                             const FgwOptions& options, const PairData& pair,
                                             Threads threads);

}  // namespace gromov
