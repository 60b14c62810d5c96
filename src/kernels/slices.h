#pragma once

#include "base/view.h"

namespace gromov {

/// The vector loops of the sliced distances.
struct SliceKernels {
  /// A panel holds a cloud's sorted projections on this many directions, one row per rank.
  static constexpr int kPanelWidth = 8;

  /// projections[i] = (points[i] - origin) . direction - shift.
  void (*project)(ConstView points, const double* origin, const double* direction, double shift,
                  double* projections);

  /// Per direction, the mean of |x - y + offset|^p over the in-order matching of two panels of n
  /// and m equal weights. p is 1 or 2.
  void (*panel_wasserstein)(const double* x, int n, const double* y, int m, const double* offsets,
                            double p, double* costs);

  /// Per direction, the Gromov-Wasserstein cost of the better of the in-order and the reversed
  /// matching of two centred panels of equal weights.
  void (*panel_gromov_wasserstein)(const double* x, int n, const double* y, int m, double* costs);

  static const SliceKernels& portable();
  static const SliceKernels& avx2();
  static const SliceKernels& avx512();
};

}  // namespace gromov
