#include "gromov/transport.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <limits>
#include <stdexcept>

#include "problem/prepare.h"
#include "random_graphs.h"
#include "transport/first_basis.h"
#include "transport/network_simplex.h"

namespace gromov {
namespace {

/// Feasible potentials that are tight on a feasible plan prove it optimal.
void expect_optimal(const Matrix& cost, Vector a, Vector b) {
  const TransportResult result = transport(cost, a, b);
  const Vector& u = result.row_potentials;
  const Vector& v = result.column_potentials;
  const double slack = 1e-10 * (u.cwiseAbs().maxCoeff() + v.cwiseAbs().maxCoeff());
  for (Index i = 0; i < cost.rows(); ++i) {
    for (Index j = 0; j < cost.cols(); ++j) ASSERT_LE(u[i] + v[j], cost(i, j) + slack);
  }
  for (const auto [row, column, mass] : result.plan) {
    ASSERT_GT(mass, 0);
    ASSERT_NEAR(u[row] + v[column], cost(row, column), slack);
    a[row] -= mass;
    b[column] -= mass;
  }
  ASSERT_LT(a.cwiseAbs().sum() + b.cwiseAbs().sum(), 1e-11);
}

Vector hard_weights(std::mt19937& random, Index size) {
  Vector weights(size);
  const unsigned kind = random() % 4;
  for (double& weight : weights) {
    const double draw = std::uniform_real_distribution()(random);
    const double by_kind[] = {1, draw, std::floor(3 * draw), std::pow(10, -12 * draw)};
    weight = by_kind[kind];
  }
  weights[random() % size] = 1;
  return weights / weights.sum();
}

Matrix hard_costs(std::mt19937& random, Index rows, Index columns) {
  Matrix cost = random_matrix(random, rows, columns);
  const unsigned kind = random() % 6;
  const double scale = std::pow(10, static_cast<int>(random() % 61) - 30);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      const double draw = cost(i, j);
      const double by_kind[] = {draw - 0.5,
                                std::floor(3 * draw),
                                1,
                                static_cast<double>(i * j % 7) / 3,
                                std::pow(10, 24 * draw),
                                draw < 0.1 ? 1e32 : draw};
      cost(i, j) = scale * by_kind[kind];
    }
  }
  return cost;
}

/// GROMOV_FUZZ_CASES makes this a longer search.
TEST(Transport, ProvesItsPlanOptimalOnHardProblems) {
  const char* wanted = std::getenv("GROMOV_FUZZ_CASES");
  for (int seed = 0; seed < (wanted != nullptr ? std::atoi(wanted) : 600); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const int most = seed % 50 == 0 ? 200 : 20;
    const Index rows = 1 + random() % most;
    const Index columns = seed % 3 == 0 ? rows : 1 + random() % most;
    const Matrix cost = hard_costs(random, rows, columns);
    const Vector a = hard_weights(random, rows);
    ASSERT_NO_FATAL_FAILURE(expect_optimal(cost, a, hard_weights(random, columns)));
  }
}

TEST(Transport, AvoidsInfiniteCostsOrSaysThatItCannot) {
  Matrix cost{{std::numeric_limits<double>::infinity(), 2}, {4, 0}};
  EXPECT_EQ(transport(cost).cost, 3);
  cost(1, 0) = cost(0, 0);
  EXPECT_THROW(transport(cost), std::invalid_argument);
}

TEST(NetworkSimplex, RestartsFromItsLastBasis) {
  std::mt19937 random(0);
  Matrix cost = random_matrix(random, 64, 64);
  const std::vector<double> weights(64, 1.0 / 64);
  Supplies supplies;
  supplies.assign(weights, weights);
  NetworkSimplex simplex;
  simplex.set_basis(supplies, FirstBasis().in_order(supplies));
  const std::int64_t cold = simplex.optimise(view_of(cost));
  EXPECT_EQ(simplex.optimise(view_of(cost)), 0);
  cost += 1e-3 * random_matrix(random, 64, 64);
  EXPECT_LT(simplex.optimise(view_of(cost)), cold / 4);
}

}  // namespace
}  // namespace gromov
