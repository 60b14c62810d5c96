#pragma once

// The gradients of sum_ij cost_ij T_ij, which Wasserstein and Fused Gromov-Wasserstein share.

#include <algorithm>
#include <limits>

#include "base/cancellation.h"
#include "gromov/matrix.h"
#include "gromov/plan.h"

namespace gromov {

/// Adds the gradients of scale * sum_ij |x_i - y_j|^power T_ij. Coinciding points add nothing.
void add_point_gradients(const Matrix& x, const Matrix& y, const Plan& plan, double power,
                         double scale, Matrix& by_x, Matrix& by_y);

/// Turns one side's optimal potentials into the gradient by its normalised `weights`.
///
/// The potential of an item without weight is only bounded above. Its gradient is that bound, the
/// price of its first mass: the least of cost(item, partner) less the partner's potential.
template <class Cost>
Vector weight_gradient(Vector potentials, const Vector& weights, const Vector& partner_potentials,
                       const Vector& partner_weights, Cost cost) {
  for (Index item = 0; item < weights.size(); ++item) {
    if (weights[item] > 0) continue;
    checkpoint();
    potentials[item] = std::numeric_limits<double>::infinity();
    for (Index partner = 0; partner < partner_weights.size(); ++partner) {
      if (partner_weights[partner] == 0) continue;
      potentials[item] =
          std::min(potentials[item], cost(item, partner) - partner_potentials[partner]);
    }
  }
  potentials.array() -= potentials.dot(weights);
  return potentials;
}

}  // namespace gromov
