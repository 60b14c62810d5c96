#pragma once

#include <cmath>

namespace gromov {

/// A positive number to nine digits, as digits / scale. That hides the order of the sums behind a
/// choice, and is fine enough for a change of unit to leave the problem as it was.
struct Rounded {
  double digits = 0;
  double scale = 1;

  explicit Rounded(double number) {
    while (number * scale < 1e8 && scale < 1e307) scale *= 10;
    while (number * scale >= 1e9 && scale > 1e-307) scale /= 10;
    // Simple ratios, such as 1/1024, would otherwise lie just where rounding errors decide.
    digits = std::round(number * scale + 1e-3);
  }

  double value() const { return digits / scale; }
};

}  // namespace gromov
