#include "gradients/linear_terms.h"

#include <cmath>

namespace gromov {

void add_point_gradients(const Matrix& x, const Matrix& y, const Plan& plan, double power,
                         double scale, Matrix& by_x, Matrix& by_y) {
  for (const auto& [i, j, mass] : plan) {
    checkpoint();
    const auto gap = x.row(i) - y.row(j);
    const double length = gap.norm();
    if (length == 0) continue;
    const double slope = scale * mass * power * (power == 2 ? 1 : std::pow(length, power - 2));
    by_x.row(i) += slope * gap;
    by_y.row(j) -= slope * gap;
  }
}

}  // namespace gromov
