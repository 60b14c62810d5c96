#pragma once

// At a high order or a small scale, a cost underflows although its distance is an ordinary number.

#include <optional>

#include "problem/prepare.h"
#include "problem/problem.h"

namespace gromov {

/// Two graphs with their structures and features scaled up alike, so that the same plans are best.
/// Their nodes' `original` numbers are those of the prepared graphs that they were made from.
struct MagnifiedPair {
  PreparedGraph g;
  PreparedGraph h;
};

/// Nothing unless every cost between the graphs is too small to search by.
std::optional<MagnifiedPair> magnify_if_tiny(const PreparedGraph& g, const PreparedGraph& h,
                                             const Objective& objective, Summaries summaries);

/// cost^(1/q) for a plan with this cost, also where that has underflowed.
double distance_of(const Plan& plan, double cost, const Problem& problem);

/// Whether a search can tell this cost from its rivals, so that its proof of optimality holds. It
/// cannot where a few huge entries drown the rest, unless the cost is only their rounding.
bool is_resolved(double cost, const Problem& problem);

}  // namespace gromov
