#include <span>

#include "base/array_checks.h"
#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "base/power.h"
#include "graph/point_distances.h"
#include "gromov/transport.h"
#include "transport/line_wasserstein.h"

namespace gromov {
namespace {

Matrix ground_cost(const MatrixRef& x, const MatrixRef& y, double p) {
  require_memory(static_cast<double>(x.rows()) * static_cast<double>(y.rows()) * sizeof(double),
                 concatenate("the cost matrix of ", x.rows(), " x ", y.rows(), " points"));
  Matrix cost = point_distances(x, y, p == 2 ? PointMetric::sqeuclidean : PointMetric::euclidean);
  for (Index i = 0; p != 1 && p != 2 && i < cost.rows(); ++i) {
    checkpoint();
    for (double& value : std::span(&cost(i, 0), cost.cols())) value = absolute_power(value, p);
  }
  require(std::isfinite(cost.maxCoeff()), "the distances to the power p = ", p,
          " overflow; scale the points down");
  return cost;
}

}  // namespace

TransportResult wasserstein(const MatrixRef& x, const MatrixRef& y, const VectorRef& a,
                            const VectorRef& b, const WassersteinOptions& options) {
  require_order(options.p, "p");
  require_points(x, "x");
  require_points(y, "y");
  require(x.cols() == y.cols(), "x has ", x.cols(), " coordinates per point but y has ", y.cols(),
          "; gromov_wasserstein compares clouds of different dimensions");
  const Vector x_weights = normalised_weights(a, x.rows(), "a");
  const Vector y_weights = normalised_weights(b, y.rows(), "b");
  if (x.cols() == 1) return line_wasserstein(x, y, x_weights, y_weights, options.p);

  TransportResult result = transport(ground_cost(x, y, options.p), x_weights, y_weights);
  result.distance = root(result.cost, options.p);
  return result;
}

}  // namespace gromov
