#include "gromov/gradients.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <vector>

#include "base/random.h"

namespace gromov {
namespace {

constexpr double kStep = 1e-6;

Matrix positive_matrix(Index rows, Index columns, Random& random) {
  Matrix values(rows, columns);
  for (Index k = 0; k < values.size(); ++k) values.data()[k] = 0.2 + random.uniform();
  return values;
}

template <class Cost>
double central_difference(Cost cost_at) {
  return (cost_at(kStep) - cost_at(-kStep)) / (2 * kStep);
}

TEST(Gradients, GiveTheSlopeOfFgwAlongAnyDirection) {
  Random random(1);
  const auto draw = [&](Index rows, Index columns) {
    return positive_matrix(rows, columns, random);
  };
  const Matrix structure = draw(5, 5);
  const Graph h(structure, {.features = draw(5, 2), .weights = draw(5, 1)});
  const GraphGradient start{draw(4, 4), draw(4, 2), draw(4, 1)};
  const GraphGradient direction{draw(4, 4), draw(4, 2), draw(4, 1)};
  for (const Loss loss : {Loss::power, Loss::kl}) {
    const auto solve_at = [&](double step) {
      const Graph g(start.structure + step * direction.structure,
                    {.features = start.features + step * direction.features,
                     .weights = start.weights + step * direction.weights});
      // Where the best plan is no vertex, the slopes are only as accurate as the plan.
      FgwOptions fgw{.alpha = 0.6 + step, .variant = {.loss = loss}};
      fgw.tolerance = 0;
      return fgw_gradients(std::vector<GraphPair>{{g, h}}, {fgw, true}).front();
    };
    const FgwGradients by = solve_at(0);
    const double slope = by.g.structure.cwiseProduct(direction.structure).sum() +
                         by.g.features.cwiseProduct(direction.features).sum() +
                         by.g.weights.dot(direction.weights) / start.weights.sum() + by.alpha;
    EXPECT_NEAR(slope, central_difference([&](double step) { return solve_at(step).cost; }), 1e-7);
  }
}

TEST(Gradients, OfSlicedWeightsDoNotDependOnThreads) {
  Random random(2);
  const std::vector<CloudPair> pairs{{positive_matrix(300, 3, random),
                                      positive_matrix(200, 2, random),
                                      positive_matrix(300, 1, random)}};
  const auto by_weights = [&](int n_jobs) {
    return sliced_gradients(pairs, SlicedGwOptions{.n_jobs = n_jobs, .weight_gradients = true})[0]
        .a;
  };
  EXPECT_EQ(by_weights(1).size(), 300);
  EXPECT_EQ(by_weights(1), by_weights(3));
}

TEST(Gradients, RefuseOtherVariantsAndPlansOfAnotherShape) {
  const Graph g(Matrix::Identity(2, 2));
  EXPECT_THROW(fgw_gradients({g, g}, {{0, 2, 1}}), std::invalid_argument);
  EXPECT_THROW(fgw_gradients({g, g}, {{0, 0, 0.5}}, {.fgw = {.variant = {.mass = 0.5}}}),
               std::invalid_argument);
}

}  // namespace
}  // namespace gromov
