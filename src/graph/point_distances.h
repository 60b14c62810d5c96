#pragma once

#include "gromov/graph.h"

namespace gromov {

/// The distance from each row of x to each row of y. Differences are taken before squares, so an
/// offset common to all points costs no precision.
Matrix point_distances(const MatrixRef& x, const MatrixRef& y, PointMetric metric);

}  // namespace gromov
