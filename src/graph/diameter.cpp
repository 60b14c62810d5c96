#include "graph/diameter.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "base/infinity.h"
#include "graph/disjoint_sets.h"
#include "graph/shortest_paths.h"

namespace gromov {
namespace {

/// No path is longer than all edges of its component. This spares the searches in small fragments.
std::vector<double> component_lengths(int size, std::vector<Edge> edges) {
  std::ranges::sort(edges, {}, &Edge::length);  // The sums then do not depend on the numbering.
  DisjointSets components(size);
  for (const Edge& edge : edges) components.join(edge.source, edge.target);
  std::vector<double> lengths(size);
  for (const Edge& edge : edges) lengths[components.representative(edge.source)] += edge.length;
  for (int node = 0; node < size; ++node) lengths[node] = lengths[components.representative(node)];
  return lengths;
}

/// Lowers the bound of each node that leads to no directed cycle to its longest path.
void lower_to_longest_paths(const std::vector<Edge>& backward, std::vector<double>& bounds) {
  std::vector<int> open_arcs(bounds.size());
  for (const Edge& edge : backward) ++open_arcs[edge.target];
  std::vector<int> ready;
  for (int node = 0; node < std::ssize(bounds); ++node) {
    if (open_arcs[node] == 0) ready.push_back(node);
  }
  std::vector<double> longest(bounds.size());
  while (!ready.empty()) {
    const int node = ready.back();
    ready.pop_back();
    bounds[node] = std::min(bounds[node], longest[node]);
    const auto first = std::ranges::lower_bound(backward, node, {}, &Edge::source);
    const auto end = std::ranges::upper_bound(backward, node, {}, &Edge::source);
    for (const Edge& edge : std::span(first, end)) {
      longest[edge.target] = std::max(longest[edge.target], edge.length + longest[node]);
      if (--open_arcs[edge.target] == 0) ready.push_back(edge.target);
    }
  }
}

std::vector<double> distances_from(int source, int size, PathSearch& search) {
  std::vector<double> distances(size, kInfinity);
  search.lower_to_distances_from(source, distances);
  return distances;
}

}  // namespace

double largest_finite_distance(const EdgeList& list, std::span<const int> nodes, Index searches) {
  const auto size = static_cast<int>(nodes.size());
  const bool directed = list.options.directed;
  const EdgeList backward_list = directed ? reversed(list) : EdgeList{};
  PathSearch forward(size, list);
  PathSearch backward(size, backward_list);
  // The bounds of each node's reach: its largest finite distance.
  std::vector<double> lower(size);
  std::vector<double> upper = component_lengths(size, list.edges);
  if (directed) lower_to_longest_paths(backward_list.edges, upper);

  double largest = 0;
  std::vector<int> open(nodes.begin(), nodes.end());
  for (bool outermost = true; !open.empty() && searches-- > 0; outermost = !outermost) {
    checkpoint();
    // Outer nodes raise `largest`, and central ones lower the bounds of the rest.
    const int source = std::ranges::max(
        open, {}, [&](int node) { return outermost ? upper[node] : -lower[node]; });
    const std::vector<double> from = distances_from(source, size, forward);
    const std::vector<double> to = directed ? distances_from(source, size, backward) : from;
    double reach = 0;
    for (const double distance : from) reach = std::max(reach, distance < kInfinity ? distance : 0);
    largest = std::max(largest, reach);
    for (const int node : open) {
      if (from[node] == kInfinity || to[node] == kInfinity) continue;
      upper[node] = std::min(upper[node], to[node] + reach);
      lower[node] = std::max({lower[node], to[node], reach - from[node]});
    }
    std::erase_if(open, [&](int node) { return upper[node] <= largest; });
  }
  return largest;
}

}  // namespace gromov
