#include "base/array_checks.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/checks.h"

namespace gromov {

void require_finite(const MatrixRef& values, std::string_view name) {
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < values.cols(); ++j) {
      if (std::isfinite(values(i, j))) continue;
      refuse(name, "[", i, ", ", j, "] is ", std::isnan(values(i, j)) ? "NaN" : "infinite");
    }
  }
}

void require_points(const MatrixRef& points, std::string_view name) {
  require(points.rows() > 0, name, " has no points");
  require(points.cols() > 0, name, " has no coordinates");
  require_finite(points, name);
}

void require_order(double order, std::string_view name) {
  require(order >= 1 && std::isfinite(order), name, " must be a finite number of at least 1, not ",
          order);
}

double checked_total(const VectorRef& masses, Index size, std::string_view name) {
  require(masses.size() == size, name, " has ", masses.size(), " entries, but ", size,
          " are needed");
  for (Index i = 0; i < size; ++i) {
    require(!std::isnan(masses[i]), name, "[", i, "] is NaN");
    require(std::isfinite(masses[i]), name, "[", i, "] is infinite");
    require(masses[i] >= 0, name, "[", i, "] is negative (", masses[i], ")");
  }
  std::vector<double> sorted(masses.data(), masses.data() + size);
  std::sort(sorted.begin(), sorted.end());
  const double total = std::accumulate(sorted.begin(), sorted.end(), 0.0);
  require(total > 0, name, " is zero everywhere");
  require(std::isfinite(total), name, " is too large: its sum overflows");
  return total;
}

Vector normalised_weights(const VectorRef& weights, Index size, std::string_view name) {
  if (weights.size() > 0) {
    const double total = checked_total(weights, size, name);
    if (weights.minCoeff() != weights.maxCoeff()) return weights / total;
  }
  return Vector::Constant(size, 1.0 / static_cast<double>(size));
}

}  // namespace gromov
