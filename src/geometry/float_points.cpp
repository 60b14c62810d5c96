#include "geometry/float_points.h"

#include "kernels/coordinates.h"
#include "kernels/dispatch.h"

namespace gromov {

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix sums = Matrix::Zero(a.rows(), b.cols());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index k = 0; k < a.cols(); ++k) sums.row(i) += a(i, k) * b.row(k);
  }
  return sums;
}

FloatGrid in_single_precision(const Matrix& values) {
  FloatGrid grid;
  grid.assign_zeros(static_cast<int>(values.rows()), static_cast<int>(values.cols()));
  for (int i = 0; i < grid.rows(); ++i) {
    for (int j = 0; j < grid.columns(); ++j) grid[i][j] = as_coordinate(values(i, j));
  }
  return grid;
}

void assign_product(FloatGrid& out, const FloatGrid& points, const Matrix& map, Threads threads) {
  const FloatGrid factor = in_single_precision(map);
  out.reshape(points.rows(), factor.columns());
  const double cycles = static_cast<double>(out.size()) * factor.rows() / 8;
  threads.worth(cycles).for_bands(points.rows(), kBand, [&](int begin, int end) {
    kernels<CoordinateKernels>().products(
        {out[begin], end - begin, out.columns(), out.view().stride},
        {points[begin], points.view().stride}, factor.view());
  });
}

FloatGrid rows_of(const FloatGrid& points, std::span<const int> rows, Threads threads) {
  FloatGrid chosen;
  chosen.reshape(static_cast<int>(rows.size()), points.columns());
  threads.worth(100.0 * chosen.rows()).for_bands(chosen.rows(), kBand, [&](int begin, int end) {
    for (int k = begin; k < end; ++k) std::copy_n(points[rows[k]], points.view().stride, chosen[k]);
  });
  return chosen;
}

}  // namespace gromov
