#include "gromov/gromov_wasserstein.h"

#include <gtest/gtest.h>

#include <cmath>

#include "gromov/match.h"
#include "gromov/pairwise.h"
#include "gromov/transport.h"
#include "kernels/dispatch.h"
#include "kernels/matrix_updates.h"
#include "problem/power_table.h"
#include "random_graphs.h"

namespace gromov {
namespace {

double four_fold_sum(const Graph& g, const Graph& h, const Plan& plan, double q) {
  const Matrix c = g.structure();
  const Matrix d = h.structure();
  double sum = 0;
  for (const auto [i, j, mass] : plan) {
    sum += mass * std::pow((g.features().row(i) - h.features().row(j)).norm(), q);
    for (const auto [k, l, other] : plan) {
      sum += mass * other * std::pow(std::abs(c(i, k) - d(j, l)), q);
    }
  }
  return sum / 2;
}

const Variant kVariants[] = {{},
                             {.mass = 0.7},
                             {.semirelaxed = true},
                             {.loss = Loss::kl},
                             {.regularization = 0.05},
                             {.mass = 0.7, .regularization = 0.05},
                             {.semirelaxed = true, .regularization = 0.05},
                             {.marginal_penalty = {0.5, 2}},
                             {.regularization = 0.05, .marginal_penalty = {1, 1}}};

TEST(Fgw, ReportsThePlansCostWhichFallsWithEffortAndStaysAboveTheBound) {
  std::mt19937 random(0);
  for (int trial = 0; trial < 24; ++trial) {
    const Graph g = random_graph(random, 1 + trial % 13, trial % 2 == 0);
    const Graph h = random_graph(random, 1 + trial * 7 % 17, trial % 4 == 0);
    const double q = 1 + trial % 3 / 2.0;
    double before = INFINITY;
    for (const Effort effort : {Effort::fast, Effort::balanced, Effort::thorough}) {
      const FgwResult result = fused_gromov_wasserstein(g, h, {.q = q, .effort = effort});
      EXPECT_NEAR(result.cost, four_fold_sum(g, h, result.plan, q), 1e-12);
      EXPECT_LE(result.cost, before);
      before = result.cost;
    }
    EXPECT_LE(lower_bound(g, h, {.q = q}), before + 1e-12);
  }
}

TEST(PowerTable, AddsWhatThePowersGive) {
  std::mt19937 random(0);
  PowerTable table;
  for (const auto& [order, largest] : {std::pair{1.5, 3}, {1.5, 9}, {1.5, 2}, {3.0, 2}, {1.5, 4}}) {
    // The losses for all of 200 rows are too many to keep.
    const int columns = largest == 4 ? 200 : 11;
    Grid sides[2];
    for (const int side : {0, 1}) {
      const int size = side == 0 ? 5 : columns;
      sides[side].assign_zeros(size, size);
      for (double& value : sides[side].values()) value = static_cast<int>(random() % (largest + 1));
      sides[side][1][2] = largest;
      EXPECT_EQ(PowerTable::largest_whole_number(sides[side]), largest);
    }
    const Plan change{{0, 10, 0.5}, {4, 3, -0.25}, {1, 1, 1}};
    Grid sum;
    sum.assign_zeros(5, columns);
    table.assign(order, largest, largest);
    table.add_power_differences(sum, sides[0].view(), sides[1].view(), change, 2);
    add_power_differences(sum, sides[0].view(), sides[1].view(), change, -2, order);
    for (int k = 0; k < 5 * columns; ++k) EXPECT_NEAR(sum[k / columns][k % columns], 0, 1e-12);
    for (const double unfit : {0.5, -1.0, 1e30}) {
      sides[0][4][4] = unfit;
      EXPECT_EQ(PowerTable::largest_whole_number(sides[0]), -1);
    }
  }
}

TEST(Fgw, ReportsThePlansCostForWholeNumbers) {
  std::mt19937 random(5);
  const auto rounded = [](const Graph& graph) {
    return Graph((9 * graph.structure()).array().round().matrix(), {.features = graph.features()});
  };
  for (int trial = 0; trial < 8; ++trial) {
    const Graph g = rounded(random_graph(random, 3 + trial, trial % 2 == 0));
    const Graph h = rounded(random_graph(random, 12 - trial));
    const FgwResult result = fused_gromov_wasserstein(g, h, {.q = 1.5});
    EXPECT_NEAR(result.cost, four_fold_sum(g, h, result.plan, 1.5), 1e-12);
  }
}

TEST(Fgw, MatchesARenumberedCopyAtNoCost) {
  std::mt19937 random(1);
  const Graph g = random_graph(random, 20);
  const std::vector<int> order = random_order(random, 20);
  const MatchResult result = match(Graph(g.structure()(order, order)), Graph(g.structure()));
  EXPECT_EQ(result.cost, 0);
  EXPECT_EQ(result.partners, order);
}

TEST(Pairwise, HasTheBitsOfSingleSolvesOnAnyNumberOfThreads) {
  std::mt19937 random(2);
  std::vector<Graph> graphs;
  for (int size = 3; size < 11; ++size) graphs.push_back(random_graph(random, size));
  for (const Variant& variant : kVariants) {
    const FgwOptions options{.variant = variant};
    const Matrix cost = pairwise(graphs, {options, 3}).cost;
    EXPECT_EQ(cost, pairwise(graphs, {options, 1}).cost);
    EXPECT_EQ(cost(2, 5), fused_gromov_wasserstein(graphs[2], graphs[5], options).cost);
  }
  Matrix cost = pairwise(graphs).cost;
  cost.diagonal().setConstant(INFINITY);
  EXPECT_EQ(nearest(graphs, 1, {.n_jobs = 3}).cost, Matrix(cost.rowwise().minCoeff()));
}

TEST(Fgw, GivesSoftPlansTheSameBitsOnAnyNumberOfThreads) {
  std::mt19937 random(4);
  const Graph g = random_graph(random, 1500, true);
  const Graph h = random_graph(random, 1403);
  const FgwOptions options{.effort = Effort::fast, .max_iterations = 1, .variant = kVariants[8]};
  EXPECT_TRUE(fused_gromov_wasserstein(g, h, options, {}, 1).plan ==
              fused_gromov_wasserstein(g, h, options, {}, 3).plan);
}

/// The sizes reach each width of the small simplex, the large one, and the packed product. The
/// networks reach the annealed starts, and alignments of the higher rank.
std::vector<Plan> plans_of_every_kernel() {
  std::mt19937 random(3);
  std::vector<Plan> plans;
  for (const int size : {2, 9, 17, 45, 70, 110, 260}) {
    const Graph g = random_graph(random, size, size % 2 == 1);
    const Graph h = random_graph(random, size + 3);
    const auto solve = [&](const FgwOptions& options) {
      const FgwResult result = fused_gromov_wasserstein(g, h, options);
      plans.push_back(result.plan);
      plans.push_back({{0, 0, result.cost}});
    };
    solve({.effort = Effort::fast});
    plans.push_back(wasserstein(g.features(), h.features()).plan);
    if (size == 110) solve({.effort = Effort::fast, .variant = kVariants[8]});
    if (size > 20) continue;
    for (const double q : {1.0, 1.5}) solve({.q = q});
    for (const Variant& variant : kVariants) solve({.variant = variant});
    const auto labelled = [](const Graph& graph) {
      return Graph(graph.structure(), {.labels = (3 * graph.features()).cast<std::int64_t>()});
    };
    plans.push_back(fused_gromov_wasserstein(labelled(g), labelled(h)).plan);
  }
  const auto network = [&](Index size) {
    return Graph((random_matrix(random, size, size).array() < 0.1).cast<double>().matrix());
  };
  const Graph g = network(70);
  plans.push_back(gromov_wasserstein(g, network(67), {.effort = Effort::fast}).plan);
  plans.push_back(gromov_wasserstein(network(20), network(25)).plan);
  plans.push_back(gromov_wasserstein(g, Graph(Matrix::Identity(5, 5)),
                                     {.effort = Effort::fast, .variant = {.semirelaxed = true}})
                      .plan);
  return plans;
}

TEST(InstructionSets, GiveTheBitsOfThePortableCode) {
  if (widest_instruction_set() == InstructionSet::portable) GTEST_SKIP() << "there is no other";
  activate_instruction_set(InstructionSet::portable);
  const std::vector<Plan> expected = plans_of_every_kernel();
  for (const InstructionSet set : {InstructionSet::avx2, InstructionSet::avx512}) {
    if (set > widest_instruction_set()) break;
    activate_instruction_set(set);
    EXPECT_TRUE(plans_of_every_kernel() == expected) << "set " << static_cast<int>(set);
  }
}

}  // namespace
}  // namespace gromov
