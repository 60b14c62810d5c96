#pragma once

#include "sliced/line_loss.h"

namespace gromov {

/// Writes the derivatives of loss.cost() by the weights of x and of y, each up to a constant, under
/// the points' indices from before sorting. The lines must have `order`.
void line_potentials(const LineLoss& loss, const Line& x, const Line& y, double offset,
                     Slopes potentials);

}  // namespace gromov
