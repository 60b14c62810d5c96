#include "gromov/surface_cells.h"

#include <functional>
#include <numeric>
#include <queue>
#include <stdexcept>
#include <utility>

#include "base/cancellation.h"
#include "base/infinity.h"

namespace gromov {

SurfaceCells surface_cells(const MatrixRef& points, const LabelMatrix& ends, int count) {
  const auto size = static_cast<int>(points.rows());
  if (!points.allFinite()) throw std::invalid_argument("points has a NaN or infinite coordinate");
  if (ends.cols() != 2 || (ends.size() > 0 && (ends.minCoeff() < 0 || ends.maxCoeff() >= size))) {
    throw std::invalid_argument("each edge needs two vertices among the points");
  }
  using Reach = std::pair<double, int>;  // A distance, and the vertex at that distance.
  std::vector<std::size_t> starts(points.rows() + 1);
  for (Index k = 0; k < ends.size(); ++k) ++starts[ends(k)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Reach> neighbours(ends.size());
  for (Index k = 0; k < ends.rows(); ++k) {
    const auto u = static_cast<int>(ends(k, 0));
    const auto v = static_cast<int>(ends(k, 1));
    const double length = (points.row(u) - points.row(v)).norm();
    neighbours[--starts[u]] = {length, v};
    neighbours[--starts[v]] = {length, u};
  }

  SurfaceCells found{.cells = std::vector<int>(size, -1)};
  std::vector<double> distances(size, kInfinity);
  std::priority_queue<Reach> farthest;  // Its distances may be outdated, and then are too long.
  for (int vertex = 0; vertex < size; ++vertex) farthest.emplace(kInfinity, vertex);
  std::priority_queue<Reach, std::vector<Reach>, std::greater<>> front;
  for (std::size_t step = 0; std::ssize(found.sites) < count && !farthest.empty();) {
    const auto [listed, site] = farthest.top();
    farthest.pop();
    if (++step % 4096 == 0) checkpoint();
    if (listed > distances[site]) {
      if (distances[site] > 0) farthest.emplace(distances[site], site);
      continue;
    }
    front.emplace(distances[site] = 0, site);
    while (!front.empty()) {
      const auto [distance, vertex] = front.top();
      front.pop();
      if (distance > distances[vertex]) continue;
      if (++step % 4096 == 0) checkpoint();
      found.cells[vertex] = static_cast<int>(found.sites.size());
      for (std::size_t k = starts[vertex]; k < starts[vertex + 1]; ++k) {
        const auto [length, next] = neighbours[k];
        if (distance + length < distances[next]) {
          front.emplace(distances[next] = distance + length, next);
        }
      }
    }
    found.sites.push_back(site);
  }
  return found;
}

}  // namespace gromov
