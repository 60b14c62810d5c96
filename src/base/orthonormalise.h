#pragma once

#include <algorithm>
#include <cmath>

#include "base/grid.h"

namespace gromov {

/// Makes the rows orthonormal under dot(row, other), and drops those that add nothing to the ones
/// before.
void orthonormalise(Grid& rows, auto dot) {
  const int size = rows.columns();
  int kept = 0;
  for (int r = 0; r < rows.rows(); ++r) {
    double* row = rows[kept];
    if (r > kept) std::copy_n(rows[r], size, row);
    const double before = dot(row, row);
    for (int other = 0; other < kept; ++other) {
      const double* earlier = rows[other];
      const double overlap = dot(row, earlier);
      for (int k = 0; k < size; ++k) row[k] -= overlap * earlier[k];
    }
    const double after = dot(row, row);
    if (!(after > 1e-12 * before)) continue;
    const double scale = 1 / std::sqrt(after);
    for (int k = 0; k < size; ++k) row[k] *= scale;
    ++kept;
  }
  rows.reshape(kept, size);
}

}  // namespace gromov
