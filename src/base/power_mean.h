#pragma once

#include <cmath>

#include "base/power.h"

namespace gromov {

/// A sum of powers below this may have lost terms to underflow.
inline constexpr double kLeastAccurateCost = 1e-280;

/// (sum of mass |value|^order)^(1 / order), without underflow or overflow on the way: the powers
/// are taken in units of the largest value so far.
class PowerMean {
 public:
  explicit PowerMean(double order) : order_(order) {}

  /// The mass is positive.
  void add(double mass, double value) {
    const double size = std::abs(value);
    if (size > largest_) {
      sum_ *= absolute_power(largest_ / size, order_);
      largest_ = size;
    }
    if (size > 0) sum_ += mass * absolute_power(size / largest_, order_);
  }

  double largest() const { return largest_; }
  double value() const { return largest_ * root(sum_, order_); }

 private:
  double order_;
  double largest_ = 0;
  double sum_ = 0;
};

}  // namespace gromov
