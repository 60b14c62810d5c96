#pragma once

#include "gromov/gromov_wasserstein.h"

/// What a plan is good for, once it is found. Its masses are finite and not negative.
namespace gromov {

/// For each of the plan's `rows` rows, the mean of `values` over its partners, weighted by mass.
/// `values` has a row per column of the plan. NaN stands for a missing value and is left out; the
/// result is NaN where no partner has a value.
Matrix transfer(const Plan& plan, Index rows, const MatrixRef& values);

/// The same for labels: the one that gets the most mass, and of equals the least. A negative label
/// is missing, and the result is -1 where no partner has one.
LabelMatrix transfer_labels(const Plan& plan, Index rows, const LabelMatrix& labels);

struct Superposition {
  Matrix rotation;  ///< A point p, as a column, moves to rotation p + translation.
  Vector translation;
  Matrix points;    ///< All of x, moved.
  double rmsd = 0;  ///< The root of the mean squared distance between partners, weighted by mass.
};

/// The rigid motion that lays the points x closest on their partners among y (Kabsch 1976). It
/// mirrors only if `reflection` allows that and it fits better.
Superposition superpose(const Plan& plan, const MatrixRef& x, const MatrixRef& y,
                        bool reflection = false);

struct NodeCosts {
  Vector g;  ///< Each node's share of the cost, or NaN for a node without mass.
  Vector h;  ///< The same cost, shared among the second graph's nodes.
  bool estimated = false;
};

/// Shares the plan's cost among the nodes: each has the node costs of its entries, and half of the
/// structure cost between those and all others. Penalties and entropy belong to no node.
///
/// For a plan of many entries the structure cost is an unbiased estimate, drawn from
/// `options.seed`, for which no structure matrix is built.
NodeCosts node_costs(const Graph& g, const Graph& h, const Plan& plan,
                     const FgwOptions& options = {}, const Matrix& feature_cost = {});

}  // namespace gromov
