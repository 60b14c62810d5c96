#pragma once

#include "base/random.h"
#include "geometry/geometry.h"

namespace gromov {

/// A structure matrix of low rank, basis core basis^T.
struct Factors {
  /// A row per node. The columns are nearly orthonormal under the weights: first the constant 1,
  /// then the others by falling importance. Columns that the matrix does not need are 0.
  FloatGrid basis;
  Matrix core;
  double share = 1;  ///< Of the variance within the references' rows, what the basis holds.
};

/// Fitted to the rows of `references` well-spread nodes, which should be several per `rank`.
Factors factors_of(Geometry& geometry, const Vector& weights, int references, int rank,
                   Random random, Threads threads);

}  // namespace gromov
