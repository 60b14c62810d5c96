#include "graph/shortest_paths.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/cancellation.h"
#include "base/infinity.h"

namespace gromov {

double unreachable_margin(const std::vector<Edge>& edges) {
  std::vector<double> lengths;
  for (const Edge& edge : edges) {
    if (edge.source != edge.target) lengths.push_back(edge.length);
  }
  if (lengths.empty()) return 2;
  std::sort(lengths.begin(), lengths.end());
  return std::accumulate(lengths.begin(), lengths.end(), 0.0) / static_cast<double>(lengths.size());
}

void fill_unreachable(Matrix& distances, const EdgeList& list) {
  const std::span values(distances.data(), distances.size());
  if (std::find(values.begin(), values.end(), kInfinity) == values.end()) return;
  double largest = 0;
  for (const double value : values) largest = std::max(largest, value < kInfinity ? value : 0);
  std::replace(values.begin(), values.end(), kInfinity,
               list.options.unreachable.value_or(largest + unreachable_margin(list.edges)));
}

EdgeList reversed(EdgeList list) {
  for (Edge& edge : list.edges) std::swap(edge.source, edge.target);
  std::ranges::sort(list.edges, {}, &Edge::source);
  return list;
}

PathSearch::PathSearch(Index size, const EdgeList& list) {
  steps_ = Buckets<Step>(size, [&](auto add) {
    for (const auto [source, target, length] : list.edges) {
      add(source, Step{target, length});
      if (!list.options.directed) add(target, Step{source, length});
      equal_lengths_ &= length == list.edges.front().length;
    }
  });
}

void PathSearch::lower_to_distances_from(int source, std::span<double> distances) {
  // With equal lengths the frontier is in order as it is, and serves as a queue. Else it is a heap.
  std::size_t queue_front = 0;
  const auto pop_nearest = [&] {
    if (equal_lengths_) return frontier_[queue_front++];
    std::pop_heap(frontier_.begin(), frontier_.end(), std::greater());
    const auto nearest = frontier_.back();
    frontier_.pop_back();
    return nearest;
  };

  distances[source] = 0;
  frontier_.assign(1, {0.0, source});
  while (queue_front < frontier_.size()) {
    const auto [distance, node] = pop_nearest();
    if (distance > distances[node]) continue;
    for (const auto [target, length] : steps_.of(node)) {
      if (distance + length >= distances[target]) continue;
      distances[target] = distance + length;
      frontier_.emplace_back(distance + length, target);
      if (!equal_lengths_) std::push_heap(frontier_.begin(), frontier_.end(), std::greater());
    }
  }
}

Matrix shortest_paths(Index size, const EdgeList& list) {
  PathSearch search(size, list);
  Matrix distances(size, size);
  for (int source = 0; source < size; ++source) {
    checkpoint();
    const std::span row(&distances(source, 0), size);
    std::fill(row.begin(), row.end(), kInfinity);
    search.lower_to_distances_from(source, row);
    if (list.options.directed) continue;
    // A path summed from its other end can round differently.
    for (int other = 0; other < source; ++other) {
      row[other] = distances(other, source) = std::min(row[other], distances(other, source));
    }
  }
  fill_unreachable(distances, list);
  return distances;
}

}  // namespace gromov
