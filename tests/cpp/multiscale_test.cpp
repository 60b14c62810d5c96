#include "gromov/multiscale.h"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "base/random.h"
#include "kernels/dispatch.h"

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

TEST(Multiscale, GivesTheSameBitsOnAnyThreadsAndInstructionSet) {
  const auto cloud = [](int size, std::uint64_t seed) {
    return Graph::from_points(skewed_points(size, seed), PointMetric::euclidean,
                              {.features = skewed_points(size, seed + 2)});
  };
  const Graph g = cloud(2600, 0);
  const Graph h = cloud(2100, 1);
  const FgwOptions options{.effort = Effort::fast, .max_iterations = 2};
  const MultiscaleResult alone = multiscale_fused_gromov_wasserstein(g, h, options, 1);
  activate_instruction_set(InstructionSet::portable);
  const MultiscaleResult threaded = multiscale_fused_gromov_wasserstein(g, h, options, 3);
  activate_instruction_set(widest_instruction_set());
  EXPECT_EQ(alone.plan, threaded.plan);
  EXPECT_EQ(alone.cost, threaded.cost);
}

TEST(Multiscale, MatchesAPieceIntoTheWhole) {
  const Matrix points = skewed_points(600, 0);
  const auto cloud = [](const Matrix& own) {
    return Graph::from_points(own, PointMetric::euclidean, {.features = own});
  };
  const MultiscaleMatchResult result =
      multiscale_match(cloud(points), cloud(points.topRows(400)), {.effort = Effort::fast});
  for (int node = 0; node < 600; ++node) EXPECT_EQ(result.partners[node], node < 400 ? node : -1);
  EXPECT_EQ(result.cost, 0);
}

// The penalties are those of Variant. At the best multiple m of a plan the objective's slope in m
// is 0, which without a node term makes the cost their sum times 1 - m^2.
TEST(Multiscale, AnUnbalancedPlanHasItsBestMassAndKeepsAFixedMarginal) {
  const Graph g = Graph::from_points(skewed_points(300, 0));
  const Graph h = Graph::from_points(1.5 * skewed_points(260, 1));
  const auto solve = [&](double first, double second) {
    const MultiscaleResult result = multiscale_fused_gromov_wasserstein(
        g, h, {.effort = Effort::fast, .variant = {.marginal_penalty = {first, second}}});
    std::array<Vector, 2> sums{Vector::Zero(g.size()), Vector::Zero(h.size())};
    for (const auto [row, column, mass] : result.plan) {
      sums[0][row] += mass;
      sums[1][column] += mass;
    }
    return std::pair(result.cost, sums);
  };
  const auto [cost, sums] = solve(0.1, 0.3);
  const double mass = sums[0].sum();
  EXPECT_LT(mass, 0.99);
  EXPECT_NEAR(cost, (0.1 + 0.3) * (1 - mass * mass), 1e-7);

  const double kept = std::numeric_limits<double>::infinity();
  EXPECT_TRUE(solve(kept, 0.1).second[0].isApprox(g.weights(), 1e-11));
  EXPECT_TRUE(solve(0.1, kept).second[1].isApprox(h.weights(), 1e-11));
  EXPECT_NEAR(solve(1e6, 1e6).first / solve(kept, kept).first, 1, 0.01);
}

TEST(Multiscale, RefusesOtherVariants) {
  const Graph cloud = Graph::from_points(skewed_points(5, 0));
  EXPECT_THROW(multiscale_fused_gromov_wasserstein(cloud, cloud, {.variant = {.loss = Loss::kl}}),
               std::invalid_argument);
  EXPECT_THROW(multiscale_match(cloud, cloud, {.variant = {.mass = 0.5}}), std::invalid_argument);
}

}  // namespace
}  // namespace gromov
