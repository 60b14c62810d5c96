#pragma once

#include "geometry/geometry.h"

namespace gromov {

/// Low rank from products with the whole structure, by subspace iteration. An asymmetric structure
/// stands for its mean with its transpose.
struct Subspace {
  Grid vectors;  ///< A row each, orthonormal under the weights.
  Grid images;   ///< Their weighted products with the structure. At first, any start.

  /// Replaces the vectors by the images, less those that add nothing. New images are in `unit`.
  void iterate(Geometry& geometry, std::span<const double> weights, double unit);
};

}  // namespace gromov
