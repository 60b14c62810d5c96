#pragma once

#include <cstdint>
#include <vector>

#include "gromov/matrix.h"
#include "sliced/cloud.h"

namespace gromov {

/// Matrices with orthonormal rows that may lay x on y.
struct RotationStarts {
  /// They map the axes of x to those of y, and fit an exact copy unless it is highly symmetric.
  std::vector<Matrix> aligned;
  /// The principal axes with other signs, and random ones.
  std::vector<Matrix> scattered;
};

/// The clouds are centred, x has no more coordinates than y, and `radius` is their positive scale.
RotationStarts rotation_starts(const Cloud& x, const Cloud& y, double radius, std::uint64_t seed);

}  // namespace gromov
