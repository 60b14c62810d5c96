#pragma once

#include <span>

#include "gromov/gromov_wasserstein.h"
#include "problem/marginals.h"

namespace gromov {

/// A share of the mass that only rounding can have put on forbidden pairs.
inline constexpr double kStrayMass = 1e-12;

/// The pairs of nodes that an infinite feature cost or a landmark rules out. Throws unless some
/// plan with these marginals avoids them all, and names the nodes that have nowhere to go.
MatrixOf<bool> forbidden_pairs(const Graph& g, const Graph& h, const Matrix& feature_cost,
                               std::span<const Landmark> landmarks, const Marginals& marginals);

/// Refuses landmarks that lie outside the graphs, have no weight or give a node two partners.
void check_landmarks(const Graph& g, const Graph& h, std::span<const Landmark> landmarks);

}  // namespace gromov
