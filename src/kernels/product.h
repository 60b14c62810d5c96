#pragma once

#include <algorithm>

#include "base/cancellation.h"
#include "base/grid.h"
#include "gromov/matrix.h"
#include "kernels/dispatch.h"
#include "kernels/gradient.h"

namespace gromov {

/// a b, for Eigen expressions, with the same bits on every processor. Eigen's own product of two
/// matrices fuses its multiply-adds on ARM, and cuts its sums by the size of the cache.
template <class Left, class Right>
Matrix matrix_product(const Left& a, const Right& b) {
  constexpr int kTerms = GradientKernels::kMaxTerms;
  constexpr int kRowsPerCheckpoint = 512;
  const auto mapped = [](Grid& grid) {
    return Matrix::Map(grid[0], grid.rows(), grid.columns(),
                       Eigen::OuterStride<>(grid.view().stride));
  };
  Matrix product(a.rows(), b.cols());
  const auto columns = static_cast<int>(b.cols());
  Grid sums;
  Grid left;
  Grid right;
  const double* left_rows[kTerms];
  for (Index row = 0; row < a.rows(); row += kRowsPerCheckpoint) {
    const auto rows = static_cast<int>(std::min<Index>(kRowsPerCheckpoint, a.rows() - row));
    sums.assign_zeros(rows, columns);
    for (Index first = 0; first < a.cols(); first += kTerms) {
      checkpoint();
      const auto terms = static_cast<int>(std::min<Index>(kTerms, a.cols() - first));
      left.assign_zeros(terms, rows);
      right.assign_zeros(terms, columns);
      mapped(left) = a.block(row, first, rows, terms).transpose();
      mapped(right) = b.middleRows(first, terms);
      for (int k = 0; k < terms; ++k) left_rows[k] = left[k];
      kernels<GradientKernels>().add_outer_products(sums.view(), left_rows, right.view());
    }
    product.middleRows(row, rows) = mapped(sums);
  }
  return product;
}

}  // namespace gromov
