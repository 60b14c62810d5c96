#include "gromov/multiscale.h"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "base/random.h"

namespace gromov {
namespace {

/// Without a symmetry: dense near the origin, and of another length along each axis.
Matrix skewed_points(int count, std::uint64_t seed) {
  Random random(seed);
  Matrix points(count, 2);
  for (int k = 0; k < count; ++k) {
    points(k, 0) = std::pow(random.uniform(), 2);
    points(k, 1) = 2 * std::pow(random.uniform(), 2);
  }
  return points;
}

TEST(Multiscale, FindsAMirroredCopyInReverseOrder) {
  constexpr int kSize = 500;
  const Matrix points = skewed_points(kSize, 0);
  const MultiscaleResult result = multiscale_fused_gromov_wasserstein(
      Graph::from_points(points), Graph::from_points(points.reverse()), {.effort = Effort::fast});
  double found = 0;
  for (const auto [row, column, mass] : result.plan) found += row + column == kSize - 1 ? mass : 0;
  EXPECT_GT(found, 0.95);
}

TEST(Multiscale, MeetsTheMarginalsAndReportsThePlansCost) {
  std::vector<Edge> two_paths;
  for (int node = 1; node < 300; ++node) {
    if (node != 100) two_paths.push_back({node - 1, node, 0.01});
  }
  const Graph g = Graph::from_edges(300, two_paths, {.directed = true});
  const Graph h = Graph::from_points(skewed_points(170, 1), PointMetric::euclidean,
                                     {.weights = Vector::LinSpaced(170, 0, 1)});
  const MultiscaleResult result =
      multiscale_fused_gromov_wasserstein(g, h, {.effort = Effort::fast});

  const Matrix in_g = g.structure();
  const Matrix in_h = h.structure();
  Vector rows = Vector::Zero(g.size());
  Vector columns = Vector::Zero(h.size());
  double cost = 0;
  for (const PlanEntry& a : result.plan) {
    rows[a.row] += a.mass;
    columns[a.column] += a.mass;
    for (const PlanEntry& b : result.plan) {
      cost += a.mass * b.mass * std::pow(in_g(a.row, b.row) - in_h(a.column, b.column), 2);
    }
  }
  EXPECT_TRUE(rows.isApprox(g.weights(), 1e-11));
  EXPECT_TRUE(columns.isApprox(h.weights(), 1e-11));
  EXPECT_NEAR(result.cost, cost, 1e-10 * cost);
  EXPECT_FALSE(result.standard_error);
}

TEST(Multiscale, RefusesMatricesAndVariants) {
  const Graph cloud = Graph::from_points(skewed_points(5, 0));
  EXPECT_THROW(multiscale_fused_gromov_wasserstein(cloud, Graph(cloud.structure())),
               std::invalid_argument);
  EXPECT_THROW(multiscale_fused_gromov_wasserstein(cloud, cloud, {.variant = {.mass = 0.5}}),
               std::invalid_argument);
}

}  // namespace
}  // namespace gromov
