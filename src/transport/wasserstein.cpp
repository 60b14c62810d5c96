#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "base/array_checks.h"
#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/power_mean.h"
#include "graph/point_distances.h"
#include "gromov/transport.h"
#include "transport/line_wasserstein.h"
#include "transport/working_cost.h"

namespace gromov {
namespace {

/// In a suitable unit, the largest cost that the plan uses is within this factor of 1.
constexpr double kCostRange = 1e100;

template <class Function>
Matrix transformed(Matrix values, Function function) {
  for (Index i = 0; i < values.rows(); ++i) {
    checkpoint();
    for (double& value : std::span(&values(i, 0), values.cols())) value = function(value);
  }
  return values;
}

/// Checked points with normalised weights.
struct CloudPair {
  const MatrixRef& x;
  const MatrixRef& y;
  Vector a;
  Vector b;
  double p;

  Matrix distances() const { return point_distances(x, y, PointMetric::euclidean); }

  Matrix cost() const {
    if (p == 1) return distances();
    if (p == 2) return point_distances(x, y, PointMetric::sqeuclidean);
    return transformed(distances(), [&](double distance) { return std::pow(distance, p); });
  }

  Matrix cost_in(double unit) const {
    return transformed(distances(), [&](double distance) {
      return std::min(absolute_power(distance / unit, p), kCostRange);
    });
  }

  /// The distances over which a plan moves mass.
  PowerMean moves(const Plan& plan) const {
    PowerMean mean(p);
    for (const auto& [row, column, mass] : plan) {
      mean.add(mass, point_distances(x.row(row), y.row(column), PointMetric::euclidean)(0));
    }
    return mean;
  }
};

/// Between these lies the longest move of an optimal plan, unless nothing needs to move.
struct Bracket {
  double low = std::numeric_limits<double>::infinity();
  double high = 0;

  explicit Bracket(const Matrix& distances) : high(distances.maxCoeff()) {
    for (const double distance : std::span(distances.data(), distances.size())) {
      if (distance > 0) low = std::min(low, distance);
    }
  }

  /// The geometric middle, or `high` once that is near enough to `low`.
  double next_unit(double p) const {
    const double middle = std::sqrt(low) * std::sqrt(high);
    const bool is_wide = std::pow(high / low, p) > kCostRange && low < middle && middle < high;
    return is_wide ? middle : high;
  }
};

/// For powers that leave the range of a double. They are taken in a unit near the plan's longest
/// move: what underflows then is negligible, and what is cut off is not used. Bisection finds it.
TransportResult solve_in_a_suitable_unit(const CloudPair& pair) {
  Bracket bracket(pair.distances());
  require(std::isfinite(bracket.high), "the distances overflow; scale the points down");
  for (std::int64_t iterations = 0;;) {
    const double unit = bracket.next_unit(pair.p);
    TransportResult result = transport(pair.cost_in(unit), pair.a, pair.b);
    result.iterations = iterations += result.iterations;
    const PowerMean moves = pair.moves(result.plan);
    const double largest_cost = absolute_power(moves.largest() / unit, pair.p);
    if (largest_cost >= kCostRange && unit < bracket.high) {
      bracket.low = unit;
    } else if (largest_cost < 1 / kCostRange && moves.largest() > 0) {
      bracket.high = moves.largest();
    } else {
      result.distance = moves.value();
      result.cost = absolute_power(result.distance, pair.p);
      // In two factors, as the unit's own power may be out of range.
      const double factor = moves.largest() > 0 ? std::pow(unit, pair.p / 2) : 0;
      (result.row_potentials *= factor) *= factor;
      (result.column_potentials *= factor) *= factor;
      require_no_overflow(result, pair.p);
      return result;
    }
  }
}

}  // namespace

TransportResult wasserstein(const MatrixRef& x, const MatrixRef& y, const VectorRef& a,
                            const VectorRef& b, const WassersteinOptions& options) {
  require_order(options.p, "p");
  require_points(x, "x");
  require_points(y, "y");
  require(x.cols() == y.cols(), "x has ", x.cols(), " coordinates per point but y has ", y.cols(),
          "; gromov_wasserstein compares clouds of different dimensions");
  const CloudPair pair{x, y, normalised_weights(a, x.rows(), "a"),
                       normalised_weights(b, y.rows(), "b"), options.p};
  if (x.cols() == 1) return line_wasserstein(x, y, pair.a, pair.b, options.p);

  require_memory(static_cast<double>(x.rows()) * static_cast<double>(y.rows()) * sizeof(double),
                 concatenate("the cost matrix of ", x.rows(), " x ", y.rows(), " points"));
  if (const Matrix cost = pair.cost(); cost.maxCoeff() <= kLargestCost) {
    TransportResult result = transport(cost, pair.a, pair.b);
    result.distance = root(result.cost, options.p);
    if (result.cost >= kLeastAccurateCost || pair.moves(result.plan).largest() == 0) return result;
  }
  return solve_in_a_suitable_unit(pair);
}

}  // namespace gromov
