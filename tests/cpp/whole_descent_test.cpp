#include "solve/exact/whole_descent.h"

#include <gtest/gtest.h>

#include <random>
#include <utility>
#include <vector>

#include "gromov/gromov_wasserstein.h"
#include "gromov/transport.h"
#include "kernels/dispatch.h"
#include "problem/prepare.h"
#include "random_graphs.h"

namespace gromov {
namespace {

/// Hop counts with few or many cycles, or an adjacency matrix, whose cost is not concave.
Graph whole_graph(std::mt19937& random, int size, double feature_scale) {
  const unsigned kind = random() % 3;
  std::vector<Edge> edges;
  for (int node = 1; node < size; ++node) {
    edges.push_back({node, static_cast<int>(random() % node)});
    if (kind > 0 && node > edges.back().target + 1) edges.push_back({node, node - 1});
  }
  const Matrix hops = Graph::from_edges(size, edges).structure();
  const Matrix features = (3 * random_matrix(random, size, 1)).array().floor() * feature_scale;
  return Graph(kind == 2 ? Matrix((hops.array() == 1).cast<double>()) : hops,
               {.features = features});
}

Graph path(int size) {
  std::vector<Edge> edges;
  for (int node = 1; node < size; ++node) edges.push_back({node - 1, node});
  return Graph::from_edges(size, edges, {}, {.features = Matrix::Zero(size, 1)});
}

/// The cost is the four-fold sum, and no plan is better for the gradient there.
void expect_stationary(const Graph& g, const Graph& h, double alpha) {
  const FgwResult result = fused_gromov_wasserstein(g, h, {.alpha = alpha, .effort = Effort::fast});
  const Matrix c = g.structure();
  const Matrix d = h.structure();
  const double* x = g.features().data();
  const double* y = h.features().data();
  const auto linear = [&](Index i, Index j) { return (1 - alpha) * (x[i] - y[j]) * (x[i] - y[j]); };
  Matrix gradient = Matrix::NullaryExpr(g.size(), h.size(), linear);
  double cost = 0;
  for (const auto [i, j, mass] : result.plan) {
    cost += mass * linear(i, j);
    for (const auto [k, l, other] : result.plan) {
      cost += alpha * mass * other * (c(i, k) - d(j, l)) * (c(i, k) - d(j, l));
    }
    gradient -= 4 * alpha * mass * c.col(i) * d.row(j);
  }
  EXPECT_NEAR(result.cost, cost, 1e-12 * cost);
  double at_plan = 0;
  for (const auto [i, j, mass] : result.plan) at_plan += mass * gradient(i, j);
  // A descent that ends between vertices stops at a small gain, which is the square of its gap.
  const bool is_vertex = std::ssize(result.plan) < g.size() + h.size();
  EXPECT_NEAR(transport(gradient).cost, at_plan, (is_vertex ? 1e-8 : 1e-3) * cost + 1e-12);
}

TEST(WholeDescent, EndsAtAStationaryPlanWithItsExactCost) {
  std::mt19937 random(0);
  for (int trial = 0; trial < 90; ++trial) {
    SCOPED_TRACE(trial);
    const double feature_scale = trial % 3 == 0 ? 1e4 : 1;
    const Graph g = whole_graph(random, 2 + trial * 7 % 23, feature_scale);
    const Graph h = whole_graph(random, 2 + trial * 11 % 37, feature_scale);
    expect_stationary(g, h, trial % 5 == 0 ? 1e-6 : trial % 5 / 4.0);
  }
}

TEST(WholeDescent, GoesOnBetweenTwoVerticesOfEqualCost) {
  const Graph g(
      Matrix{{1, 1, 1, 3, 2}, {1, 2, 2, 1, 0}, {1, 2, 2, 3, 2}, {3, 1, 3, 3, 0}, {2, 0, 2, 0, 0}});
  const Graph h(
      Matrix{{1, 3, 3, 1, 1}, {3, 0, 3, 1, 3}, {3, 3, 2, 0, 3}, {1, 1, 0, 2, 0}, {1, 3, 3, 0, 1}});
  const FgwResult found = gromov_wasserstein(g, h);
  EXPECT_NEAR(gromov_wasserstein(g, h, {.effort = Effort::fast}, found.plan).cost, found.cost,
              1e-6);
}

TEST(WholeDescent, BearsFeatureCostsWhoseSumsOverflow) {
  const Matrix feature_cost = Matrix::Constant(9, 10, 1e308);
  EXPECT_NEAR(fused_gromov_wasserstein(path(9), path(10), {}, {.feature_cost = feature_cost}).cost,
              5e307, 1e295);
}

TEST(WholeDescent, TakesOnlyWhatItsIntegersHold) {
  const auto is_taken = [](const Graph& g, const Graph& h) {
    const Objective objective = resolve_objective({}, g, h, {});
    const PreparedGraph rows = prepare(g, objective, {});
    const PreparedGraph columns = prepare(h, objective, {});
    Problem problem;
    problem.assign(rows, columns, objective);
    LinearSolver solver;
    solver.set_marginals(rows.weights, columns.weights);
    return WholeDescent().assign(problem, solver);
  };
  // 181 times 180 is the last such product that fits 16 bits.
  EXPECT_TRUE(is_taken(path(9), path(181)));
  EXPECT_FALSE(is_taken(path(9), path(182)));
  expect_stationary(path(9), path(181), 0.5);
  expect_stationary(path(9), path(182), 0.5);

  const Matrix hops = path(3).structure();
  const Matrix features = Matrix::Zero(3, 1);
  EXPECT_FALSE(is_taken(path(4), Graph(hops / 2, {.features = features})));
  EXPECT_FALSE(
      is_taken(path(4), Graph(hops, {.features = features, .weights = Vector{{1, 2, 1}}})));
  EXPECT_FALSE(
      is_taken(path(4), Graph(hops.triangularView<Eigen::Upper>(), {.features = features})));
}

TEST(WholeDescent, GivesTheSameBitsOnEveryInstructionSetAtEverySizeOfTree) {
  std::mt19937 random(0);
  for (const int nodes : {5, 32, 33, 48, 49, 64, 65, 96, 97, 128, 129, 161, 193, 225, 256}) {
    const Graph g = whole_graph(random, 2 + nodes / 8, 1);
    const Graph h = whole_graph(random, nodes - static_cast<int>(g.size()), 1);
    std::vector<FgwResult> results;
    for (int set = 0; set <= static_cast<int>(widest_instruction_set()); ++set) {
      activate_instruction_set(static_cast<InstructionSet>(set));
      results.push_back(fused_gromov_wasserstein(g, h, {.effort = Effort::fast}));
      EXPECT_EQ(results.back().cost, results.front().cost) << nodes;
      EXPECT_EQ(results.back().plan, results.front().plan) << nodes;
    }
    expect_stationary(g, h, 0.5);
  }
}

}  // namespace
}  // namespace gromov
