#include "geometry/factors.h"

#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "base/eigenvalues.h"
#include "base/sampling.h"
#include "geometry/float_points.h"
#include "kernels/coordinates.h"
#include "kernels/dispatch.h"
#include "kernels/matrix_updates.h"

namespace gromov {
namespace {

/// The basis is chosen on at most this many nodes, and then extended to all.
constexpr int kFittedNodes = 4096;
/// Relative to the largest eigenvalue of a Gram matrix. Less is the rounding of single precision.
constexpr double kLeastEigenvalue = 1e-12;
/// The same in absolute terms, for rows whose values are at most about 1.
constexpr double kLeastVariance = 1e-14;

struct References {
  std::vector<int> nodes;
  /// For each reference its distances to all nodes, and in a directed graph then those from them.
  FloatGrid rows;
  Vector weights;   ///< Of the nodes that are nearest to each.
  double unit = 1;  ///< Of `rows`.
};

/// Turns distances into coordinates. One value far above all others, such as a distance between
/// components, would leave single precision no digits for the rest. So it is brought down to where
/// it still outweighs them.
class Rescaling {
 public:
  explicit Rescaling(const Matrix& rows) : top_(rows.maxCoeff()), lowered_(top_) {
    constexpr double kDominance = 16;
    double rest = 0;
    for (const double value : std::span(rows.data(), rows.size())) {
      rest = std::max(rest, value == top_ ? 0 : std::abs(value));
    }
    if (rest > 0) lowered_ = std::min(top_, kDominance * rest);
    unit_ = rest == 0 && top_ == 0 ? 1 : std::max(rest, std::abs(lowered_));
  }

  double unit() const { return unit_; }
  float operator()(double value) const {
    return as_coordinate((value == top_ ? lowered_ : value) / unit_);
  }

 private:
  double top_;
  double lowered_;
  double unit_;
};

/// Draws them as k-means++ draws its seeds, but a batch at a time.
References draw_references(Geometry& geometry, const Vector& weights, int count, Random& random,
                           Threads threads) {
  const auto size = static_cast<int>(weights.size());
  const int directions = geometry.is_directed() ? 2 : 1;
  References marks;
  marks.rows.reshape(count * directions, size);
  std::vector<float> gaps(size, std::numeric_limits<float>::max());
  std::vector<int> nearest(size);
  std::optional<Rescaling> rescaling;
  Vector chances = weights;
  threads = threads.worth(100.0 * size);
  while (std::ssize(marks.nodes) < count && chances.maxCoeff() > 0) {
    const auto first = static_cast<int>(marks.nodes.size());
    std::vector<int> batch = draw_evenly(chances, std::min(kRowBatch, count - first), random);
    batch.erase(std::unique(batch.begin(), batch.end()), batch.end());
    marks.nodes.insert(marks.nodes.end(), batch.begin(), batch.end());
    for (int direction = 0; direction < directions; ++direction) {
      const Matrix& rows = geometry.rows(batch, direction);
      const Rescaling rescale = rescaling ? *rescaling : rescaling.emplace(rows);
      marks.unit = rescale.unit();
      threads.for_bands(size, kBand, [&](int begin, int end) {
        for (int k = 0; k < rows.rows(); ++k) {
          float* row = marks.rows[(first + k) * directions + direction];
          const float own = rescale(rows(k, batch[k]));
          for (int node = begin; node < end; ++node) {
            row[node] = rescale(rows(k, node));
            const float gap = std::abs(row[node] - own);
            nearest[node] = gap < gaps[node] ? first + k : nearest[node];
            gaps[node] = std::min(gap, gaps[node]);
          }
        }
      });
    }
    for (int node = 0; node < size; ++node) chances[node] = weights[node] * gaps[node] * gaps[node];
  }
  marks.weights.setZero(std::ssize(marks.nodes));
  for (int node = 0; node < size; ++node) marks.weights[nearest[node]] += weights[node];
  marks.rows.reshape(static_cast<int>(marks.nodes.size()) * directions, size);
  return marks;
}

struct Moments {
  Vector means;
  Matrix covariance;
};

/// Of the rows, over the nodes by their weights.
Moments moments_of(const FloatGrid& rows, const Vector& all_weights, Random& random,
                   Threads threads) {
  std::vector<int> nodes(all_weights.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  const bool is_sampled = all_weights.size() > kFittedNodes;
  if (is_sampled) nodes = draw_evenly(all_weights, kFittedNodes, random);
  const Vector weights =
      is_sampled ? Vector::Constant(kFittedNodes, 1.0 / kFittedNodes) : all_weights;
  const Vector roots = weights.cwiseSqrt();
  Moments moments{Vector::Zero(rows.rows()), Matrix(rows.rows(), rows.rows())};
  Grid centred;
  centred.assign_zeros(static_cast<int>(nodes.size()), rows.rows());
  for (int row = 0; row < rows.rows(); ++row) {
    checkpoint();
    double& mean = moments.means[row];
    for (int k = 0; k < centred.rows(); ++k) mean += weights[k] * rows[row][nodes[k]];
    for (int k = 0; k < centred.rows(); ++k) {
      centred[k][row] = roots[k] * (rows[row][nodes[k]] - mean);
    }
  }
  Grid sums;
  sums.assign_zeros(rows.rows(), rows.rows());
  add_transposed_product(sums, centred.view(), centred.view(), threads);
  for (int row = 0; row < rows.rows(); ++row) {
    std::copy_n(sums[row], rows.rows(), &moments.covariance(row, 0));
  }
  return moments;
}

/// The core for which basis core basis^T best gives the references' rows, from their `loadings`:
/// those rows in the basis.
Matrix fit_core(const References& marks, const FloatGrid& basis, const Matrix& loadings) {
  const Index count = marks.weights.size();
  const Index directions = loadings.rows() / count;
  Matrix at_marks(count, basis.columns());
  for (Index k = 0; k < count; ++k)
    std::copy_n(basis[marks.nodes[k]], basis.columns(), &at_marks(k, 0));
  const Matrix weighted = at_marks.transpose() * marks.weights.asDiagonal();
  const Eigenvalues gram = eigenvalues_of(product(weighted, at_marks));
  // The Gram matrix is near the identity, but for directions that the references hardly see.
  const Matrix scaled = gram.vectors * gram.values.cwiseMax(0.01).cwiseInverse().asDiagonal();
  const Matrix inverse = product(scaled, gram.vectors.transpose());
  const Matrix fit = product(inverse, weighted);
  const auto core_from = [&](Index direction) -> Matrix {
    const Matrix own =
        loadings(Eigen::seqN(direction, count, directions), Eigen::seqN(0, basis.columns()));
    return product(fit, own);
  };
  return (core_from(0) + core_from(directions - 1).transpose()) * (marks.unit / 2);
}

}  // namespace

Factors factors_of(Geometry& geometry, const Vector& weights, int references, int rank,
                   Random random, Threads threads) {
  const References marks = draw_references(geometry, weights, references, random, threads);
  const int rows = marks.rows.rows();
  const Moments moments = moments_of(marks.rows, weights, random, threads);
  const Vector roots = Vector::NullaryExpr(
      rows, [&](Index row) { return std::sqrt(marks.weights[row * marks.weights.size() / rows]); });
  const Eigenvalues axes =
      eigenvalues_of(roots.asDiagonal() * moments.covariance * roots.asDiagonal());
  Matrix map = Matrix::Zero(rows, rank);
  for (int axis = 1; axis < rank && axis <= rows; ++axis) {
    const double variance = axes.values[rows - axis];
    if (variance <= kLeastEigenvalue * axes.values[rows - 1] || variance < kLeastVariance) break;
    map.col(axis) = axes.vectors.col(rows - axis).cwiseProduct(roots) / std::sqrt(variance);
  }

  Factors result;
  // Less variance than this, as beside a large offset, is mostly rounding.
  const double total = axes.values.sum();
  result.share = total > 1e-9 ? axes.values.tail(std::min(rows, rank - 1)).sum() / total : 0;
  FloatGrid& basis = result.basis;
  basis.reshape(marks.rows.columns(), rank);
  const FloatGrid factor = in_single_precision(map);
  threads.worth(1000.0 * basis.rows()).for_bands(basis.rows(), 256, [&](int begin, int end) {
    FloatGrid centred;
    centred.reshape(rows, end - begin + 1);  // An odd stride spreads it over the cache.
    for (int row = 0; row < rows; ++row) {
      const auto mean = static_cast<float>(moments.means[row]);
      for (int node = begin; node < end; ++node)
        centred[row][node - begin] = marks.rows[row][node] - mean;
    }
    kernels<CoordinateKernels>().products({basis[begin], end - begin, rank, basis.view().stride},
                                          {centred[0], 1, centred.view().stride}, factor.view());
    for (int node = begin; node < end; ++node) basis[node][0] = 1;
  });
  Matrix loadings = product(moments.covariance, map);
  loadings.col(0) = moments.means;
  result.core = fit_core(marks, basis, loadings);
  return result;
}

}  // namespace gromov
