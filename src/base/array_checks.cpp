#include "base/array_checks.h"

#include <cmath>
#include <cstdint>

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
  const double largest = size > 0 ? masses.maxCoeff() : 0;
  require(largest > 0, name, " is zero everywhere");
  // Integers add up the same in any order. Each mass is split into two, for 80 bits in all.
  __extension__ __int128 units = 0;
  const int exponent = std::ilogb(largest);
  const double scale = std::ldexp(1.0, -exponent / 2);
  const double rest_of_scale = std::ldexp(0x1p40, exponent / 2 - exponent);
  for (const double mass : masses) {
    const double scaled = mass * scale * rest_of_scale;
    const auto whole = static_cast<std::int64_t>(scaled);
    units += (static_cast<decltype(units)>(whole) << 40) +
             static_cast<std::int64_t>((scaled - static_cast<double>(whole)) * 0x1p40);
  }
  // Converting all 128 bits at once calls a function that clang-cl does not link.
  const auto high = static_cast<double>(static_cast<std::int64_t>(units >> 53));
  const auto low = static_cast<double>(static_cast<std::int64_t>(units & ((1LL << 53) - 1)));
  const double total = std::ldexp(high * 0x1p53 + low, exponent - 80);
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
