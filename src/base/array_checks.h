#pragma once

#include <string_view>

#include "gromov/matrix.h"

namespace gromov {

/// Refuses NaN and infinity, naming the argument and the place.
void require_finite(const MatrixRef& values, std::string_view name);

/// Refuses a cloud without points or coordinates, or with one that is not finite.
void require_points(const MatrixRef& points, std::string_view name);

/// Refuses an exponent that is not a finite number of at least 1.
void require_order(double order, std::string_view name);

/// Checks `size` non-negative masses and returns their positive total, whose bits do not depend on
/// their order.
double checked_total(const VectorRef& masses, Index size, std::string_view name);

/// Checks `size` weights and scales them to sum to 1. No weights means uniform weights.
Vector normalised_weights(const VectorRef& weights, Index size, std::string_view name);

}  // namespace gromov
