#pragma once

#include <functional>

#include "gromov/matrix.h"

namespace gromov {

/// Gram-Schmidt on linearly independent rows.
Matrix orthonormal_rows(Matrix rows);

/// Returns the cost of a matrix with orthonormal rows, and writes its Euclidean gradient.
using RotationCost = std::function<double(const Matrix& rotation, Matrix& gradient)>;

struct RotationLimits {
  int max_iterations = 0;
  double tolerance = 0;   ///< Stop once steps gain less than this share of the cost,
  double negligible = 0;  ///< or once the cost is no more than this.
};

struct FoundRotation {
  Matrix rotation{};
  double cost = 0;
  bool converged = true;
};

/// Riemannian L-BFGS over the matrices with orthonormal rows. The cost never rises.
FoundRotation descend(const RotationCost& cost_of, Matrix start, const RotationLimits& limits);

}  // namespace gromov
