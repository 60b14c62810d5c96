#pragma once

#include <vector>

#include "gromov/gromov_wasserstein.h"

namespace gromov {

/// A protein as one point for each residue, in ångströms and in the order of its chains.
struct Backbone {
  Matrix points;
  /// A number for each residue. A chain is a run of equal numbers. Empty for a single chain.
  std::vector<int> chains{};
  /// The kind of each residue, which only settles close calls. Negative or empty if unknown.
  std::vector<int> kinds{};
};

struct BackboneOptions {
  /// Pairs that are kept, and that together steer the motion as much as all other residues.
  std::vector<Landmark> landmarks{};
  double overlap = 1;  ///< The largest share of x that gets a partner.
};

struct BackboneAlignment {
  std::vector<int> partners{};  ///< For each residue of x, one of y or -1. None occurs twice.
  /// For each residue of x, from 0 to 1. It is one half where the partner lies as far away as the
  /// next residue of a chain, and it is shared among placements that score alike.
  Vector confidence{};
  Matrix rotation;  ///< A point p of x, as a column, moves to rotation p + translation.
  Vector translation;
  double tm_score_x = 0;  ///< Of `partners` under this motion, relative to the length of x.
  double tm_score_y = 0;
  bool permuted = false;  ///< Whether some chain is aligned as a circular permutation.
};

/// The rigid motion, never mirrored, and the pairs of residues in chain order that give a high
/// TM-score (Zhang, Skolnick 2004) relative to the shorter input. Chains are paired by their places
/// under the motion, so their order and their numbers play no part. A chain is aligned as a
/// circular permutation where that adds 0.05 to the score.
BackboneAlignment align_backbones(const Backbone& x, const Backbone& y,
                                  const BackboneOptions& options = {});

}  // namespace gromov
