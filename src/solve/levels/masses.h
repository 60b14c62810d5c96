#pragma once

#include <array>
#include <span>
#include <vector>

#include "gromov/gromov_wasserstein.h"
#include "problem/marginals.h"

namespace gromov::multiscale {

/// Relative to a part's mass. Less than this is rounding, which would split ever more entries if it
/// were carried from one step to the next.
inline constexpr double kRounding = 1e-13;

/// What a plan has to move, in a unit of its own.
struct Masses {
  /// The lighter node of each landmark gives all its mass to the other, and so leaves the search.
  Masses(std::array<const Vector*, 2> weights, const Marginals& marginals,
         std::span<const Landmark> landmarks = {});

  std::array<std::vector<double>, 2> of_nodes;
  std::array<double, 2> unmatched{};  ///< How much of each side stays without a partner.
  /// Whether all are whole numbers, as are then the entries of every plan.
  bool is_integral = false;
  Plan pinned;         ///< The landmarks' entries, which `of_nodes` is without.
  double matched = 0;  ///< With those.
  int nodes_left = 0;  ///< On the larger side; 0 if the landmarks leave nothing to match.
};

}  // namespace gromov::multiscale
