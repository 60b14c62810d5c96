#pragma once

#include "problem/prepare.h"
#include "solve/solver.h"

namespace gromov {

/// Two graphs, with the feature cost between them if that is given, in an order that depends
/// neither on their numbering nor on which came first.
struct PreparedPair {
  Objective objective;
  PreparedGraph rows;
  PreparedGraph columns;
  bool swapped = false;  ///< Whether `rows` is the second graph.
  Matrix given_cost;     ///< Between the prepared nodes; empty unless NodeCost::given.
};

/// Checks the memory first.
PreparedPair prepare_pair(const Graph& g, const Graph& h, const Objective& objective,
                          const Matrix& feature_cost, Summaries summaries, Threads threads);

/// `init` and the solution's plan go from `pair.rows` to `pair.columns`.
Solution solve_pair(const PreparedPair& pair, const SearchOptions& search, Threads threads,
                    const Plan& init = {});

}  // namespace gromov
