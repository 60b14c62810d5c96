#include "geometry/geometry.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "base/random.h"
#include "geometry/cuts.h"
#include "geometry/factors.h"
#include "geometry/subspace.h"

namespace gromov {
namespace {

constexpr int kGeometrySize = 23;

std::vector<Graph> one_of_each_geometry() {
  Random random(0);
  const auto draw = [&](Index columns) {
    return Matrix::NullaryExpr(kGeometrySize, columns, [&] { return random.uniform(); }).eval();
  };
  std::vector<Edge> edges(30);
  for (Edge& edge : edges) {
    edge = {random.below(kGeometrySize), random.below(kGeometrySize), 1 + random.uniform()};
  }
  std::vector graphs{Graph(draw(kGeometrySize)), Graph::from_points(draw(3))};
  for (const auto structure : {EdgeStructure::shortest_path, EdgeStructure::adjacency}) {
    for (const bool directed : {false, true}) {
      graphs.push_back(Graph::from_edges(kGeometrySize, edges, {structure, directed}));
    }
  }
  return graphs;
}

TEST(Geometry, RowsAndProductsAreThoseOfTheStructureInAnyOrder) {
  std::vector<int> order(kGeometrySize);
  for (int k = 0; k < kGeometrySize; ++k) order[k] = 7 * k % kGeometrySize;
  Grid thin;
  thin.assign_zeros(kGeometrySize, 1);
  for (int k = 0; k < kGeometrySize; ++k) thin[k][0] = k;

  for (const Graph& graph : one_of_each_geometry()) {
    const Matrix structure = graph.structure();
    const std::unique_ptr<Geometry> geometry = geometry_of(graph, order);
    for (const int direction : {0, 1}) {
      Grid product;
      product.assign_zeros(1, kGeometrySize);
      geometry->add_product(thin.view(), direction, product);
      for (int to = 0; to < kGeometrySize; ++to) {
        double sum = 0;
        for (int from = 0; from < kGeometrySize; ++from) {
          const double entry = direction == 0 ? structure(order[from], order[to])
                                              : structure(order[to], order[from]);
          EXPECT_NEAR(geometry->rows({&from, 1}, direction)(0, to), entry, 1e-12);
          sum += from * entry;
        }
        EXPECT_NEAR(product[0][to], sum, 1e-9);
      }
    }
  }
}

// Squared distances in the plane have the rank 4.
TEST(Geometry, BothKindsOfLowRankFindAllOfALowRankStructure) {
  constexpr int kSize = 200;
  Random random(1);
  const Graph graph = Graph::from_points(
      Matrix::NullaryExpr(kSize, 2, [&] { return random.uniform(); }), PointMetric::sqeuclidean);
  const Matrix structure = graph.structure();
  const std::unique_ptr<Geometry> geometry = geometry_of(graph);

  const Factors factors = factors_of(*geometry, graph.weights(), 32, 8, Random(0), {});
  EXPECT_NEAR(factors.share, 1, 1e-6);
  Subspace subspace;
  subspace.images.assign_zeros(8, kSize);
  for (int r = 0; r < 8; ++r) std::copy_n(&structure(r, 0), kSize, subspace.images[r]);
  subspace.iterate(*geometry, std::vector<double>(kSize, 1), 1);
  EXPECT_EQ(subspace.vectors.rows(), 4);

  for (int i = 0; i < kSize; i += 9) {
    for (int k = 0; k < kSize; k += 7) {
      double from_rows = 0;
      double from_products = 0;
      for (int r = 0; r < 8; ++r) {
        for (int s = 0; s < 8; ++s) {
          from_rows += factors.basis[i][r] * factors.core(r, s) * factors.basis[k][s];
        }
        if (r < 4) from_products += subspace.vectors[r][i] * subspace.images[r][k];
      }
      EXPECT_NEAR(from_rows, structure(i, k), 1e-3);
      EXPECT_NEAR(from_products, structure(i, k), 1e-9);
    }
  }
}

TEST(Geometry, TheFirstCutSeparatesTwoClustersAndLeavesOutNodesWithoutMass) {
  Random random(2);
  FloatGrid points;
  points.assign_zeros(41, 2);
  for (int k = 0; k < 41; ++k) {
    points[k][0] = static_cast<float>(random.uniform());
    points[k][1] = static_cast<float>(10 * (k % 2) + random.uniform());
  }
  std::vector<double> masses(41, 1);
  masses[40] = 0;
  const Cuts cuts = cut_into_cells(points, masses, 0);
  ASSERT_EQ(cuts.nodes.size(), 40);
  ASSERT_EQ(cuts.places.size(), 39);
  EXPECT_EQ(cuts.places[0], 20);
  for (int k = 0; k < 40; ++k) EXPECT_EQ(cuts.nodes[k] % 2 == cuts.nodes[0] % 2, k < 20);
}

}  // namespace
}  // namespace gromov
