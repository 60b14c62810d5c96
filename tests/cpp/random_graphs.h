#pragma once

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "gromov/graph.h"

namespace gromov {

inline Matrix random_matrix(std::mt19937& random, Index rows, Index columns) {
  Matrix values(rows, columns);
  std::generate_n(values.data(), values.size(),
                  [&] { return std::uniform_real_distribution()(random); });
  return values;
}

/// A cloud with features, and with weights if asked.
inline Graph random_graph(std::mt19937& random, Index size, bool is_weighted = false) {
  NodeData nodes{.features = random_matrix(random, size, 2)};
  if (is_weighted) nodes.weights = random_matrix(random, size, 1);
  return Graph::from_points(random_matrix(random, size, 3), PointMetric::euclidean, nodes);
}

inline std::vector<int> random_order(std::mt19937& random, Index size) {
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

}  // namespace gromov
