#pragma once

#include "gromov/matrix.h"
#include "sliced/cloud.h"
#include "sliced/directions.h"
#include "sliced/line_loss.h"
#include "sliced/running_mean.h"

namespace gromov {

/// x has no more coordinates than y.
struct SlicedProblem {
  const Cloud& x;
  const Cloud& y;
  Directions directions;
  LineLoss loss;
  int n_jobs = -1;
};

enum class Gradients { none, by_points, by_points_and_weights, by_rotation };

struct SliceAverage {
  RunningMean cost{};
  Matrix x_gradient{};
  Matrix y_gradient{};
  Vector a_gradient{};
  Vector b_gradient{};
  Matrix rotation_gradient{};
};

/// The mean loss between x * rotation and y over the directions; an empty rotation leaves x as it
/// is. Every sum runs in the order of the directions, so the bits do not depend on the threads.
SliceAverage average_over_slices(const SlicedProblem& problem, const Matrix& rotation,
                                 Gradients gradients);

}  // namespace gromov
