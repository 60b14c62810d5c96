#pragma once

#include <vector>

#include "problem/prepared_graph.h"

namespace gromov {

/// The leading eigenvectors of a structure, once its mean row and column are taken out:
///   C_ik = offset_i + offset_k + mean + sum_r value_r vector_ri vector_rk + a rest.
/// They are orthonormal under the node weights. An asymmetric structure stands for its mean with
/// its transpose.
struct Spectrum {
  static constexpr int kMaxRank = 12;

  std::vector<double> values;  ///< By falling size.
  Grid vectors;                ///< One row for each value.
  std::vector<double> offsets;
  /// The sum of the squares of all eigenvalues, also of those that are left out.
  double energy = 0;

  int rank() const { return static_cast<int>(values.size()); }
  /// The share of the energy that the first `count` values hold.
  double share(int count) const;
};

/// By a few rounds of subspace iteration, so the last vectors are rough.
Spectrum spectrum_of(const PreparedGraph& graph);

}  // namespace gromov
