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
    if (const double size = std::abs(surprise); size > unit_) {
      squares_ *= (unit_ / size) * (unit_ / size);
      unit_ = size;
    }
    if (unit_ > 0) squares_ += (surprise / unit_) * ((cost - mean_) / unit_);
  }

  double mean() const { return mean_; }

  double standard_error() const {
    if (count_ < 2) return std::numeric_limits<double>::quiet_NaN();
    return unit_ * std::sqrt(squares_ / (count_ - 1) / count_);
  }

 private:
  double count_ = 0;
  double mean_ = 0;
  double unit_ = 0;     ///< The largest surprise. A cost's square can leave the range of a double.
  double squares_ = 0;  ///< In that unit.
};

}  // namespace gromov
