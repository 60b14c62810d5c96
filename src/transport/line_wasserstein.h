#pragma once

#include "gromov/transport.h"
#include "transport/line.h"

namespace gromov {

/// The mean of |x - y + offset|^p over the in-order matching, which is optimal for p >= 1.
double line_cost(const Line& x, const Line& y, double offset, double p);

/// wasserstein() in O(n log n), for checked points of one coordinate and normalised weights.
TransportResult line_wasserstein(const MatrixRef& x, const MatrixRef& y, const Vector& a,
                                 const Vector& b, double p);

}  // namespace gromov
