#include "gromov/plan_uses.h"

#include <gtest/gtest.h>

#include <cmath>

#include "gromov/auto_alpha.h"

namespace gromov {
namespace {

const Matrix kPoints{{0, 0}, {3, 0}, {0, 1}, {5, 5}};

TEST(PlanUses, ANodeWithoutMassGetsNothing) {
  const Plan plan{{0, 0, 0.25}, {0, 1, 0.75}};
  const Matrix means = transfer(plan, 2, Matrix{{4.0}, {8.0}});
  EXPECT_DOUBLE_EQ(means(0, 0), 7);
  EXPECT_TRUE(std::isnan(means(1, 0)));
  EXPECT_EQ(transfer_labels(plan, 2, LabelMatrix{{4, 0}, {8, -1}}),
            (LabelMatrix{{8, 0}, {-1, -1}}));
  EXPECT_THROW(transfer(plan, 2, Matrix::Ones(1, 1)), std::invalid_argument);
}

TEST(PlanUses, ATurnedCopyIsLaidBack) {
  const Matrix turned = (kPoints * Matrix{{0, 1}, {-1, 0}}).array() + 2;
  const Plan plan =
      gromov_wasserstein(Graph::from_points(turned), Graph::from_points(kPoints)).plan;
  EXPECT_TRUE(superpose(plan, turned, kPoints).points.isApprox(kPoints));
}

TEST(PlanUses, NodeCostsAddUpToTheCost) {
  const Graph g = Graph::from_points(kPoints, PointMetric::euclidean, {.features = kPoints});
  const Graph h = Graph::from_points(2 * kPoints, PointMetric::cityblock, {.features = -kPoints});
  const FgwOptions options{.alpha = auto_alpha(g, h)};
  const FgwResult result = fused_gromov_wasserstein(g, h, options);
  EXPECT_NEAR(node_costs(g, h, result.plan, options).g.sum(), result.cost, 1e-12);
}

}  // namespace
}  // namespace gromov
