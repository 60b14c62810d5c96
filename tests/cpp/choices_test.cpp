#include "gromov/choices.h"

#include <gtest/gtest.h>

#include <array>

#include "gromov/auto_alpha.h"

namespace gromov {
namespace {

/// Each node is joined to the next `reach` ones.
Graph circle_of(int size, int reach) {
  std::vector<Edge> edges;
  for (int node = 0; node < size; ++node) {
    for (int step = 1; step <= reach; ++step) edges.push_back({node, (node + step) % size});
  }
  return Graph::from_edges(size, edges);
}

TEST(Choices, ASmallWorldHasShortPathsAndManyEdges) {
  EXPECT_TRUE(is_small_world(circle_of(40, 5)));
  EXPECT_FALSE(is_small_world(circle_of(400, 5)));
  EXPECT_FALSE(is_small_world(circle_of(5, 1)));
}

TEST(Choices, BetaPutsEdgeDataIntoTheUnitOfTheLengths) {
  const std::array graphs{Graph::from_edges(2, {{0, 1, 3}}, {}, {}, {.features = Matrix{{0.5}}})};
  EXPECT_EQ(auto_beta(graphs), 36);
  EXPECT_EQ(auto_beta(std::array{circle_of(5, 1)}), 1);
}

TEST(Choices, LabelsGetTheSayOfTheFeatures) {
  const auto labelled = [](std::int64_t first) {
    return Graph(Matrix::Zero(2, 2),
                 {Matrix{{0.0}, {4.0}}, LabelMatrix{{first}, {std::int64_t{1}}}});
  };
  const double scale = auto_label_scale(std::array{labelled(0)});
  EXPECT_EQ(scale, 4);
  EXPECT_EQ(fused_gromov_wasserstein(labelled(0), labelled(2), {.alpha = 0.0}).cost, 0);
  const FgwOptions both{.alpha = 0.0, .label_scale = scale};
  EXPECT_EQ(fused_gromov_wasserstein(labelled(0), labelled(2), both).cost, 8);
}

}  // namespace
}  // namespace gromov
