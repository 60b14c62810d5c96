#pragma once

#include <cstdint>

#include "base/view.h"

namespace gromov {

struct Link {
  std::int32_t node;
  float value;
};

/// The loops over soft plans between sparse networks. Rows and vectors are padded.
struct LinkKernels {
  /// out = sum over the links of value scales[node] matrix[node].
  void (*sum_linked_rows)(float* out, View<const float> matrix, const float* scales,
                          const Link* links, int count);

  /// Sets each row of `plan` to 2^(scores + potentials), divided by its largest entry, and to 0 in
  /// the padding.
  void (*exponentiate)(View<float> plan, View<const float> scores, const float* potentials);

  /// In one pass: row_scales[i] = weights[i] / sum_j plan[i][j] column_scales[j], and
  /// column_sums[j] = sum_i row_scales[i] plan[i][j].
  void (*scale_rows)(View<const float> plan, const float* weights, const float* column_scales,
                     float* row_scales, float* column_sums);

  /// Binary logarithms of positive values, in place.
  void (*take_logarithms)(float* values, int count);

  static const LinkKernels& portable();
  static const LinkKernels& avx2();
  static const LinkKernels& avx512();
};

}  // namespace gromov
