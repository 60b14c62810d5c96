#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "gromov/match.h"

namespace gromov {
namespace {

const Graph kPath = Graph::from_edges(4, {{0, 1}, {1, 2}, {2, 3}});

TEST(Constraints, ALandmarkTurnsAPathRound) {
  const std::vector<Landmark> landmarks{{0, 3}};
  EXPECT_EQ(match(kPath, kPath, {}, {}, 1, landmarks).partners, (std::vector{3, 2, 1, 0}));
  const FgwResult result = fused_gromov_wasserstein(kPath, kPath, {}, {.landmarks = landmarks});
  EXPECT_EQ(result.plan, (Plan{{0, 3, 0.25}, {1, 2, 0.25}, {2, 1, 0.25}, {3, 0, 0.25}}));
  EXPECT_EQ(result.cost, 0);
}

TEST(Constraints, WhatNoPlanMeetsIsRefused) {
  const auto solve = [](const PairData& pair) { fused_gromov_wasserstein(kPath, kPath, {}, pair); };
  EXPECT_THROW(solve({.landmarks = {{0, 4}}}), std::invalid_argument);
  EXPECT_THROW(solve({.landmarks = {{0, 1}, {2, 1}}}), std::invalid_argument);
  EXPECT_THROW(solve({.feature_cost = Matrix::Constant(4, 4, HUGE_VAL)}), std::invalid_argument);
}

}  // namespace
}  // namespace gromov
