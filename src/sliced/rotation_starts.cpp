#include "sliced/rotation_starts.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/eigenvalues.h"
#include "base/random.h"
#include "kernels/product.h"
#include "sliced/directions.h"
#include "sliced/rotation_descent.h"

namespace gromov {
namespace {

constexpr int kRandomStarts = 12;
/// Every choice of signs is tried for this many leading axes.
constexpr Index kFlippedAxes = 3;

/// Moments that turn with the cloud: the means of z z^T, |z|^2 z and |z|^2 z z^T over its points z.
struct Moments {
  Matrix second;
  Vector third;
  Matrix fourth;

  Moments(const Cloud& cloud, double radius) {
    const int dimension = cloud.dimension();
    second.setZero(dimension, dimension);
    third.setZero(dimension);
    fourth.setZero(dimension, dimension);
    Vector z(dimension);
    for (int i = 0; i < cloud.size(); ++i) {
      if (i % 16 == 0) checkpoint();
      const double weight = cloud.weight(i);
      if (weight == 0) continue;
      for (int axis = 0; axis < dimension; ++axis) z[axis] = cloud.coordinate(i, axis) / radius;
      const double radial_weight = weight * z.squaredNorm();
      third += radial_weight * z;
      for (int axis = 0; axis < dimension; ++axis) {
        second.row(axis) += weight * z[axis] * z.transpose();
        fourth.row(axis) += radial_weight * z[axis] * z.transpose();
      }
    }
  }
};

/// The `count` leading eigenvectors, as columns.
Matrix leading_axes(const Matrix& symmetric, Index count) {
  checkpoint();
  return eigenvalues_of(symmetric).vectors.rightCols(count).rowwise().reverse();
}

/// The odd and mixed moments along `axes`. Entry (i, k) changes sign with axis i and with axis k.
Matrix signed_moments(const Moments& moments, const Matrix& axes) {
  const Vector skew = axes.transpose() * moments.third;
  const Matrix even = moments.second + moments.fourth;
  return matrix_product(matrix_product(axes.transpose(), even), axes) +
         skew.lazyProduct(skew.transpose());
}

/// Matching axes of the two clouds, as columns.
struct Frames {
  Matrix x_axes;
  Matrix y_axes;

  /// The eigenvectors of `moment`, with the signs under which the other moments agree best.
  Frames(const Moments& x, const Moments& y, Matrix Moments::*moment)
      : x_axes(leading_axes(x.*moment, x.third.size())),
        y_axes(leading_axes(y.*moment, x.third.size())) {
    Matrix agreement = signed_moments(x, x_axes).cwiseProduct(signed_moments(y, y_axes));
    agreement.diagonal().setZero();
    const Matrix signs = leading_axes(agreement, 1);
    for (Index axis = 0; axis < signs.rows(); ++axis) {
      if (signs(axis, 0) < 0) x_axes.col(axis) *= -1;
    }
  }

  /// Bit k of `flips` mirrors axis k.
  Matrix rotation(unsigned flips = 0) const {
    Matrix axes = x_axes;
    for (Index axis = 0; flips != 0; ++axis, flips >>= 1) {
      if (flips & 1) axes.col(axis) *= -1;
    }
    return matrix_product(axes, y_axes.transpose());
  }
};

}  // namespace

RotationStarts rotation_starts(const Cloud& x, const Cloud& y, double radius, std::uint64_t seed) {
  const Index rows = x.dimension();
  const Index columns = y.dimension();
  const Moments x_moments(x, radius);
  const Moments y_moments(y, radius);
  const Frames principal(x_moments, y_moments, &Moments::second);
  // Whitened clouds have no principal axes, but their fourth moments still have some.
  const Frames kurtotic(x_moments, y_moments, &Moments::fourth);

  RotationStarts starts{.aligned = {principal.rotation(), kurtotic.rotation()}, .scattered = {}};
  // Mirroring all the axes changes no cost, so the last one keeps its sign.
  for (unsigned flips = 1; flips < 1U << std::min(rows - 1, kFlippedAxes); ++flips) {
    starts.scattered.push_back(principal.rotation(flips));
  }
  Random random(seed);
  for (int k = 0; k < kRandomStarts; ++k) {
    const Vector normals = normal_vector(rows * columns, random);
    starts.scattered.push_back(orthonormal_rows(normals.reshaped(rows, columns)));
  }
  return starts;
}

}  // namespace gromov
