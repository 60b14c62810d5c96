#pragma once

#include "gromov/transport.h"
#include "transport/line.h"

namespace gromov {

/// The mean of |x - y + offset|^p over the in-order matching, which is optimal for p >= 1.
double line_cost(const Line& x, const Line& y, double offset, double p);

/// The p-th root of line_cost(). Slower, but right where that cost underflows.
double line_distance(const Line& x, const Line& y, double offset, double p);

/// Refuses a result of the order p whose cost or potentials are not finite.
void require_no_overflow(const TransportResult& result, double p);

/// wasserstein() in O(n log n), for checked points of one coordinate and normalised weights.
TransportResult line_wasserstein(const MatrixRef& x, const MatrixRef& y, const Vector& a,
                                 const Vector& b, double p);

}  // namespace gromov
