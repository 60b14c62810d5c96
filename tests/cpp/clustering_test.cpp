#include "gromov/clustering.h"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>
#include <vector>

#include "base/random.h"
#include "gromov/monitor.h"

namespace gromov {
namespace {

Graph path_or_star(int size, bool is_star) {
  std::vector<Edge> edges;
  for (int node = 1; node < size; ++node) edges.push_back({is_star ? 0 : node - 1, node});
  return Graph::from_edges(size, edges);
}

std::vector<Graph> paths_and_stars(int least_size, int count) {
  std::vector<Graph> graphs;
  graphs.reserve(count);
  for (int k = 0; k < count; ++k) graphs.push_back(path_or_star(least_size + k / 2, k % 2 == 1));
  return graphs;
}

TEST(KMeans, TellsPathsFromStars) {
  const KMeansResult result = k_means(paths_and_stars(10, 6), 2, {.size = 9, .n_jobs = 3});
  EXPECT_EQ(result.labels, (std::vector{0, 1, 0, 1, 0, 1}));
  EXPECT_EQ(result.centroids[1].size(), 9);
  EXPECT_TRUE(result.converged);
}

TEST(KMeans, IsCancelledThroughTwoLevelsOfThreads) {
  const Monitor monitor([](std::int64_t, std::int64_t) { throw std::runtime_error("stop"); });
  EXPECT_THROW(k_means(paths_and_stars(60, 200), 30, {.n_init = 2, .n_jobs = 4}),
               std::runtime_error);
}

TEST(KMedoids, NoExchangeImprovesTheResult) {
  Random random(1);
  Matrix distances = Matrix::Zero(30, 30);
  for (int i = 0; i < 30; ++i) {
    for (int k = 0; k < i; ++k) distances(i, k) = distances(k, i) = random.below(20);
  }
  const auto cost_of = [&](const std::vector<int>& medoids) {
    return distances(medoids, Eigen::seqN(0, 30)).colwise().minCoeff().sum();
  };
  const KMedoidsResult result = k_medoids(distances, 4, {.n_init = 1});
  EXPECT_EQ(result.cost, cost_of(result.medoids));
  for (int cluster = 0; cluster < 4; ++cluster) {
    EXPECT_EQ(result.labels[result.medoids[cluster]], cluster);
    std::vector<int> exchanged = result.medoids;
    for (int item = 0; item < 30; ++item) {
      exchanged[cluster] = item;
      EXPECT_GE(cost_of(exchanged), result.cost);
    }
  }
}

TEST(KMedoids, RefusesWhatIsNoDistanceMatrix) {
  for (const Matrix& bad : {Matrix{{0, 1}}, Matrix{{0, 1}, {2, 0}}, Matrix{{0, -1}, {-1, 0}},
                            Matrix{{1, 1}, {1, 0}}, Matrix{{0, NAN}, {NAN, 0}}}) {
    EXPECT_THROW(k_medoids(bad, 1), std::invalid_argument);
  }
}

}  // namespace
}  // namespace gromov
