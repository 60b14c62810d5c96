#pragma once

#include <cstdint>

#include "base/view.h"

namespace gromov {

/// The least entries of a matrix with padded rows.
struct MinimaKernels {
  /// least[i] = min_j cost[i][j].
  void (*of_rows)(ConstView cost, double* least);

  /// least[j] = min_i cost[i][j] - row_offsets[i], and row[j] is the first i that reaches it. Both
  /// are padded like a row.
  void (*of_columns)(ConstView cost, const double* row_offsets, double* least, std::int64_t* row);

  static const MinimaKernels& portable();
  static const MinimaKernels& avx2();
  static const MinimaKernels& avx512();
};

}  // namespace gromov
