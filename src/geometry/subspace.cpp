#include "geometry/subspace.h"

#include "base/interleaved_sum.h"
#include "base/orthonormalise.h"
#include "base/transpose.h"

namespace gromov {

void Subspace::iterate(Geometry& geometry, std::span<const double> weights, double unit) {
  const int size = geometry.size();
  std::swap(vectors, images);
  orthonormalise(vectors, [&](const double* a, const double* b) {
    return interleaved_sum(size, [&](int k) { return weights[k] * a[k] * b[k]; });
  });
  images.assign_zeros(vectors.rows(), size);
  if (vectors.rows() == 0) return;
  const int directions = geometry.is_directed() ? 2 : 1;
  Grid thin;
  assign_transposed(thin, vectors.view());
  for (int node = 0; node < size; ++node) {
    const double factor = weights[node] / (directions * unit);
    for (int r = 0; r < vectors.rows(); ++r) thin[node][r] *= factor;
  }
  for (int direction = 0; direction < directions; ++direction) {
    geometry.add_product(thin.view(), direction, images);
  }
}

}  // namespace gromov
