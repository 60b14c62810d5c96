#pragma once

#include "gw/prepare.h"

namespace gromov {

/// Two graphs, with the feature cost between them if that is given, in an order that depends
/// neither on their numbering nor on which came first.
struct PreparedPair {
  Objective objective;
  PreparedGraph rows;
  PreparedGraph columns;
  bool swapped = false;  ///< Whether `rows` is the second graph.
  Matrix given_cost;     ///< Between the prepared nodes; empty unless NodeCost::given.
  /// With a given cost: a plan that matches the graphs as copies of each other, if there is one.
  Plan isomorphism;
};

/// Checks the arguments and the memory first.
PreparedPair prepare_pair(const Graph& g, const Graph& h, const FgwOptions& options,
                          const Matrix& feature_cost);

}  // namespace gromov
