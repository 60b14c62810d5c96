#include "graph/point_distances.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"

namespace gromov {
namespace {

template <class Accumulate>
Matrix accumulate_differences(const MatrixRef& x, const MatrixRef& y, bool take_root,
                              Accumulate accumulate) {
  const Matrix y_by_axis = y.transpose();
  const Index columns = y.rows();
  Matrix distances(x.rows(), columns);
  for (Index i = 0; i < x.rows(); ++i) {
    checkpoint();
    double* row = &distances(i, 0);
    std::fill_n(row, columns, 0.0);
    for (Index axis = 0; axis < x.cols(); ++axis) {
      const double from = x(i, axis);
      const double* to = &y_by_axis(axis, 0);
      for (Index j = 0; j < columns; ++j) row[j] = accumulate(row[j], from - to[j]);
    }
    if (take_root) {
      for (Index j = 0; j < columns; ++j) row[j] = std::sqrt(row[j]);
    }
  }
  return distances;
}

/// Whether a difference of such coordinates could have a square that underflows or overflows.
bool has_extreme_values(const MatrixRef& points) {
  const auto size = points.array().abs();
  return (size > 1e130 || (size > 0 && size < 1e-130)).any();
}

}  // namespace

Matrix point_distances(const MatrixRef& x, const MatrixRef& y, PointMetric metric) {
  if (metric == PointMetric::cityblock) {
    return accumulate_differences(x, y, false,
                                  [](double sum, double step) { return sum + std::abs(step); });
  }
  if (metric == PointMetric::chebyshev) {
    return accumulate_differences(
        x, y, false, [](double largest, double step) { return std::max(largest, std::abs(step)); });
  }
  if (metric == PointMetric::euclidean && (has_extreme_values(x) || has_extreme_values(y))) {
    return accumulate_differences(
        x, y, false, [](double length, double step) { return std::hypot(length, step); });
  }
  return accumulate_differences(x, y, metric == PointMetric::euclidean,
                                [](double sum, double step) { return sum + step * step; });
}

}  // namespace gromov
