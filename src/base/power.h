#pragma once

#include <cmath>

namespace gromov {

/// |value|^order, without std::pow for the common orders.
inline double absolute_power(double value, double order) {
  if (order == 2) return value * value;
  return order == 1 ? std::abs(value) : std::pow(std::abs(value), order);
}

/// The distance that belongs to a cost of this order.
inline double root(double cost, double order) {
  if (order == 2) return std::sqrt(cost);
  return order == 1 ? cost : std::pow(cost, 1 / order);
}

}  // namespace gromov
