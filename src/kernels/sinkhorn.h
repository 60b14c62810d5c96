#pragma once

#include "base/view.h"

namespace gromov {

/// Matrices and vectors over columns are padded.
struct SinkhornKernels {
  /// gibbs[i][j] = exp((row_potential[i] + column_potential[j] - cost[i][j]) / regularization), and
  /// 0 in the padding and where that is negligible. No exponent is positive.
  void (*gibbs_kernel)(View<double> gibbs, ConstView cost, const double* row_potential,
                       const double* column_potential, double regularization);

  /// In one pass: row_scale[i] = weights[i] / sum_j gibbs[i][j] column_scale[j], and
  /// column_sum[j] = sum_i row_scale[i] gibbs[i][j].
  void (*scale_rows)(ConstView gibbs, const double* weights, const double* column_scale,
                     double* row_scale, double* column_sum);

  static const SinkhornKernels& portable();
  static const SinkhornKernels& avx2();
  static const SinkhornKernels& avx512();
};

}  // namespace gromov
