#pragma once

#include "base/grid.h"
#include "base/random.h"
#include "multiscale/distance_rows.h"

namespace gromov::multiscale {

/// A structure matrix of low rank, basis core basis^T.
struct Sketch {
  /// A row per node. The columns are nearly orthonormal under the weights: first the constant 1,
  /// then the others by falling importance. Columns that the matrix does not need are 0.
  FloatGrid basis;
  Matrix core;
};

/// Fits a sketch to the rows of `landmarks` well-spread nodes, which should be several per `rank`.
Sketch sketch(DistanceRows& distances, int landmarks, int rank, Random random, Threads threads);

}  // namespace gromov::multiscale
