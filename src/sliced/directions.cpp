#include "sliced/directions.h"

#include <cmath>

#include "base/array_checks.h"
#include "base/checks.h"
#include "transport/logarithms.h"

namespace gromov {

// Marsaglia's polar method.
Vector normal_vector(Index size, Random& random) {
  Vector normals(size);
  for (Index k = 0; k < size;) {
    const double u = 2 * random.uniform() - 1;
    const double v = 2 * random.uniform() - 1;
    const double square = u * u + v * v;
    if (square >= 1 || u == 0) continue;
    const double scale = std::sqrt(-2 * logarithm(square) / square);
    normals[k++] = u * scale;
    if (k < size) normals[k++] = v * scale;
  }
  return normals;
}

Directions::Directions(const Projections& projections, int dimension, std::uint64_t seed)
    : given_(&projections.directions),
      count_(projections.count),
      dimension_(dimension),
      seed_(seed) {
  if (given_->rows() == 0) {
    require(count_ > 0, "projections must give at least one direction, not ", count_);
    return;
  }
  require(given_->cols() == dimension, "projections must have one direction of ", dimension,
          " coordinates per row, but has shape (", given_->rows(), ", ", given_->cols(), ")");
  require_finite(*given_, "projections");
  count_ = static_cast<int>(given_->rows());
  for (int k = 0; k < count_; ++k) {
    require(!given_->row(k).isZero(0), "projections[", k, "] is zero, so it has no direction");
  }
}

Vector Directions::operator[](int index) const {
  Random random(extend_hash(scramble(seed_), index * step_));
  Vector direction =
      given_->rows() > 0 ? Vector(given_->row(index * step_)) : normal_vector(dimension_, random);
  direction /= direction.cwiseAbs().maxCoeff();  // So that the squares stay in range.
  direction.normalize();
  return direction;
}

Directions Directions::thinned(int limit) const {
  if (count_ <= limit) return *this;
  Directions fewer = *this;
  const int step = (count_ - 1) / limit + 1;
  fewer.step_ = step_ * step;
  fewer.count_ = (count_ - 1) / step + 1;
  return fewer;
}

}  // namespace gromov
