#pragma once

#include "base/view.h"

namespace gromov {

/// Values that are read one at a time, so that a transposed matrix needs no copy.
struct StridedFloats {
  const float* data = nullptr;
  std::ptrdiff_t row_step = 0;
  std::ptrdiff_t column_step = 1;
};

/// Loops over points in single precision. `out` and `b` have padded rows, and k runs over those of
/// b.
struct CoordinateKernels {
  /// out[i][j] = sum_k a[i][k] b[k][j]
  void (*products)(View<float> out, StridedFloats a, View<const float> b);

  /// out[i][j] = sum_k (a[i][k] - b[k][j])^2
  void (*squared_distances)(View<float> out, StridedFloats a, View<const float> b);

  /// out[i][j] = sum_k |a[i][k] - b[k][j]|
  void (*absolute_distances)(View<float> out, StridedFloats a, View<const float> b);

  static const CoordinateKernels& portable();
  static const CoordinateKernels& avx2();
  static const CoordinateKernels& avx512();
};

}  // namespace gromov
