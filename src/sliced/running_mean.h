#pragma once

#include <cmath>
#include <limits>

namespace gromov {

/// The mean of costs that arrive one at a time, and its standard error (Welford's method).
class RunningMean {
 public:
  void add(double cost) {
    const double surprise = cost - mean_;
    mean_ += surprise / ++count_;
    squares_ += static_cast<long double>(surprise) * (cost - mean_);
  }

  double mean() const { return mean_; }

  double standard_error() const {
    if (count_ < 2) return std::numeric_limits<double>::quiet_NaN();
    return static_cast<double>(std::sqrt(squares_ / (count_ - 1) / count_));
  }

 private:
  double count_ = 0;
  double mean_ = 0;
  long double squares_ = 0;  ///< The square of a cost can leave the range of a double.
};

}  // namespace gromov
