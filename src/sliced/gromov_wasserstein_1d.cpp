#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.h"
#include "base/memory.h"
#include "gromov/sliced.h"
#include "sliced/cloud.h"
#include "sliced/line_loss.h"

namespace gromov {
namespace {

Eigen::Map<const Matrix> as_points(const VectorRef& values) {
  return {values.data(), values.size(), 1};
}

FgwResult monotone_result(const Cloud& x, const Cloud& y) {
  require_memory((0.0 + x.size() + y.size()) * kBytesPerPlannedPoint, "sorting the points");
  LineSorter x_sorter(x.size(), true);
  LineSorter y_sorter(y.size(), true);
  const Line x_line = x.slice(Vector::Ones(1), x_sorter);
  const Line y_line = y.slice(Vector::Ones(1), y_sorter);
  const MonotoneMatching matching = best_monotone_matching(x_line, y_line);
  const double cost = matching.moments.cost();
  require(std::isfinite(cost), "x and y are too large: the cost overflows");
  return {.cost = cost,
          .distance = std::sqrt(cost),
          .plan = line_plan(x_line, y_line, matching.reversed)};
}

Graph squared_distances(const VectorRef& values, const VectorRef& weights, const char* name) {
  return Graph::from_points(as_points(values), PointMetric::sqeuclidean,
                            {.weights = weights, .name = name});
}

}  // namespace

FgwResult gromov_wasserstein_1d(const VectorRef& x, const VectorRef& y, const VectorRef& a,
                                const VectorRef& b, const Gw1dOptions& options) {
  const Cloud from(as_points(x), a, true, "x", "a");
  const Cloud to(as_points(y), b, true, "y", "b");
  if (const double factor = magnification(std::max(from.largest(), to.largest())); factor != 1) {
    FgwResult result = gromov_wasserstein_1d(factor * x, factor * y, a, b, options);
    result.distance = result.distance / factor / factor;
    result.cost = result.distance * result.distance;
    return result;
  }
  FgwResult monotone = monotone_result(from, to);
  if (!options.refine) return monotone;
  FgwResult refined =
      gromov_wasserstein(squared_distances(x, a, "x"), squared_distances(y, b, "y"),
                         {.effort = options.effort, .seed = options.seed}, monotone.plan);
  // The two costs round differently, and refining must not raise the cost even by that much.
  if (refined.cost > monotone.cost) {
    refined.cost = monotone.cost;
    refined.distance = monotone.distance;
    refined.plan = std::move(monotone.plan);
  }
  return refined;
}

}  // namespace gromov
