#include "gromov/sample.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/infinity.h"
#include "base/memory.h"
#include "base/random.h"
#include "graph/canonical_order.h"
#include "graph/diameter.h"
#include "graph/edge_data.h"
#include "graph/graph_data.h"
#include "graph/point_distances.h"
#include "graph/shortest_paths.h"

namespace gromov {
namespace {

constexpr int kNeighbourhoodRadius = 4;
/// Up to this size, a graph of edges is ordered by way of its adjacency matrix.
constexpr Index kLargestOrderedGraph = 2048;

/// One hash per node of what the numbering does not affect. They break ties.
using Keys = std::vector<std::uint64_t>;
/// Whether each node must be in the sample.
using Kept = std::vector<bool>;
using DistancesFrom = std::function<Vector(Index node)>;

template <class Values>
void extend_keys(Keys& keys, const Values& rows) {
  for (Index node = 0; node < rows.rows(); ++node) {
    for (Index k = 0; k < rows.cols(); ++k) {
      keys[node] = extend_hash(keys[node], exact_key(static_cast<double>(rows(node, k))));
    }
  }
}

Keys keys_of_node_data(const Graph& graph) {
  Keys keys(graph.size());
  extend_keys(keys, graph.features());
  extend_keys(keys, graph.labels());
  extend_keys(keys, graph.weights());
  for_each_arc(graph.edge_data(), [&](int source, int, Index row) {
    keys[source] += hash_of_row(graph.edge_data().data, row).exact;
  });
  return keys;
}

void extend_keys_by_neighbours(Keys& keys, const std::vector<Edge>& edges) {
  Keys around(keys.size());
  for (const auto& [source, target, length] : edges) {
    around[source] += extend_hash(keys[target], exact_key(length));
    around[target] += extend_hash(keys[source], exact_key(length));
  }
  std::transform(keys.begin(), keys.end(), around.begin(), keys.begin(), extend_hash);
}

double sum_in_sorted_order(Vector values) {
  std::sort(values.begin(), values.end());
  return std::accumulate(values.begin(), values.end(), 0.0);
}

std::vector<int> numbered_order(Index size) {
  std::vector<int> nodes(size);
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

/// Keys cannot tell apart all nodes that differ, as in a regular graph. This order can.
std::vector<int> order_for_ties(const Matrix& matrix, const Keys& keys) {
  std::vector<Fingerprint> node_data;
  for (const std::uint64_t key : keys) node_data.push_back({key, key});
  const auto size = static_cast<int>(matrix.rows());
  return canonical_order({matrix.data(), size, size, size}, node_data).nodes;
}

std::vector<int> order_for_ties(const EdgeList& list, const Keys& keys) {
  std::vector<int> nodes = numbered_order(std::ssize(keys));
  if (std::ssize(keys) > kLargestOrderedGraph) return nodes;
  const auto key_of = [&](int node) { return keys[node]; };
  std::ranges::sort(nodes, {}, key_of);
  if (std::ranges::adjacent_find(nodes, {}, key_of) == nodes.end()) return nodes;
  Matrix lengths = Matrix::Constant(std::ssize(keys), std::ssize(keys), -1);
  for (const auto& [source, target, length] : list.edges) {
    lengths(source, target) = length;
    if (!list.options.directed) lengths(target, source) = length;
  }
  return order_for_ties(lengths, keys);
}

/// `gap` starts as each node's distance from some point of its component. Once the sample reaches
/// the node, it is the distance from the sample. Kept nodes come first, and those without weight
/// last. Ties go by `keys`, which `edges` serve to refine, and then by `order`.
std::vector<Index> farthest_points(Index count, const Kept& kept, const Vector& weights, Vector gap,
                                   Keys keys, std::vector<int> order,
                                   const DistancesFrom& distances_from,
                                   const std::vector<Edge>& edges = {}) {
  std::vector<Index> nodes;
  std::vector<bool> reached(gap.size());
  while (std::ssize(nodes) < count) {
    checkpoint();
    const int farthest = std::ranges::max(order, {}, [&](int node) {
      return std::tuple(bool{kept[node]}, weights[node] > 0, gap[node], keys[node]);
    });
    std::erase(order, farthest);
    nodes.push_back(farthest);
    const Vector distances = distances_from(farthest);
    extend_keys(keys, distances);
    if (!edges.empty()) extend_keys_by_neighbours(keys, edges);
    for (Index node = 0; node < gap.size(); ++node) {
      if (distances[node] == kInfinity) continue;
      gap[node] = reached[node] ? std::min(gap[node], distances[node]) : distances[node];
      reached[node] = true;
    }
  }
  return nodes;
}

NodeData node_data_of(const Graph& graph, const std::vector<Index>& nodes) {
  NodeData data{.weights = graph.weights()(nodes), .name = graph.name()};
  const auto every_column = Eigen::indexing::all;
  if (graph.features().size() > 0) data.features = graph.features()(nodes, every_column);
  if (graph.labels().size() > 0) data.labels = graph.labels()(nodes, every_column);
  return data;
}

void require_memory_for_structure(Index count) {
  const auto nodes = static_cast<double>(count);
  require_memory(nodes * nodes * sizeof(double), concatenate("a sample of ", count, " nodes"));
}

SampleResult sample_of(const Graph& graph, const Matrix& structure, Index count, const Kept& kept) {
  require_memory_for_structure(count);
  Vector remoteness(graph.size());
  for (Index node = 0; node < graph.size(); ++node) {
    checkpoint();
    remoteness[node] = sum_in_sorted_order(structure.row(node));
  }
  const Keys keys = keys_of_node_data(graph);
  const auto nodes = farthest_points(count, kept, graph.weights(), remoteness, keys,
                                     order_for_ties(structure, keys),
                                     [&](Index node) -> Vector { return structure.row(node); });
  return {Graph(structure(nodes, nodes), node_data_of(graph, nodes)), nodes};
}

SampleResult sample_of(const Graph& graph, const PointList& cloud, Index count, const Kept& kept) {
  const auto distances_to = [&](const MatrixRef& point) -> Vector {
    return point_distances(point, cloud.points, cloud.metric).row(0);
  };
  Matrix centre(1, cloud.points.cols());
  for (Index axis = 0; axis < centre.cols(); ++axis) {
    checkpoint();
    centre(axis) = sum_in_sorted_order(cloud.points.col(axis)) / static_cast<double>(graph.size());
  }
  Keys keys = keys_of_node_data(graph);
  extend_keys(keys, cloud.points);
  const auto nodes =
      farthest_points(count, kept, graph.weights(), distances_to(centre), std::move(keys),
                      numbered_order(graph.size()),
                      [&](Index node) { return distances_to(cloud.points.row(node)); });
  return {Graph::from_points(cloud.points(nodes, Eigen::indexing::all), cloud.metric,
                             node_data_of(graph, nodes)),
          nodes};
}

/// Each node's distance from the end of the longest edge of its component.
Vector distances_within_components(const std::vector<Edge>& edges, const Keys& keys,
                                   std::vector<int> order, PathSearch& search) {
  std::vector<double> longest(keys.size());
  for (const auto& [source, target, length] : edges) {
    for (const int end : {source, target}) longest[end] = std::max(longest[end], length);
  }
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
    return std::pair(longest[a], keys[a]) > std::pair(longest[b], keys[b]);
  });
  Vector distances = Vector::Constant(std::ssize(keys), kInfinity);
  for (const int node : order) {
    if (distances[node] < kInfinity) continue;
    search.lower_to_distances_from(node, std::span(distances.data(), distances.size()));
  }
  return distances;
}

SampleResult sample_of(const Graph& graph, const EdgeList& list, Index count, const Kept& kept) {
  require(list.options.structure == EdgeStructure::shortest_path, describe(graph, "the graph"),
          " has the structure 'adjacency', but sampling needs distances");
  require_memory_for_structure(count);
  Keys keys = keys_of_node_data(graph);
  for (int round = 0; round < kNeighbourhoodRadius; ++round) {
    checkpoint();
    extend_keys_by_neighbours(keys, list.edges);
  }

  // The sample is spread without regard to direction, and then measured with it.
  PathSearch search(graph.size(), EdgeList{list.edges, {.directed = false}});
  const auto distances_from = [&](Index node) {
    Vector distances = Vector::Constant(graph.size(), kInfinity);
    search.lower_to_distances_from(static_cast<int>(node),
                                   std::span(distances.data(), distances.size()));
    return distances;
  };
  const std::vector<int> order = order_for_ties(list, keys);
  const auto nodes = farthest_points(count, kept, graph.weights(),
                                     distances_within_components(list.edges, keys, order, search),
                                     keys, order, distances_from, list.edges);
  search = PathSearch(graph.size(), list);
  Matrix structure(count, count);
  for (Index k = 0; k < count; ++k) {
    checkpoint();
    structure.row(k) = distances_from(nodes[k])(nodes);
  }
  if (!list.options.directed) structure = structure.cwiseMin(structure.transpose()).eval();
  if (structure.maxCoeff() == kInfinity) {
    const double unreachable =
        list.options.unreachable
            ? *list.options.unreachable
            : largest_finite_distance(list, order, graph.size()) + unreachable_margin(list.edges);
    structure = (structure.array() == kInfinity).select(unreachable, structure);
  }
  return {Graph(std::move(structure), node_data_of(graph, nodes)), nodes};
}

}  // namespace

SampleResult sample(const Graph& graph, Index size) { return sample(graph, size, {}); }

SampleResult sample(const Graph& graph, Index size, std::span<const Index> keep) {
  require(size >= 1, "the size of a sample must be at least 1, not ", size);
  Kept kept(graph.size());
  for (const Index node : keep) {
    require(node >= 0 && node < graph.size(), "keep names the node ", node, " of ", graph.size());
    kept[node] = true;
  }
  size = std::max<Index>(size, std::count(kept.begin(), kept.end(), true));
  if (size >= graph.size()) {
    std::vector<Index> nodes(graph.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    return {graph, std::move(nodes)};
  }
  SampleResult result =
      std::visit([&](const auto& source) { return sample_of(graph, source, size, kept); },
                 graph.data().source);
  if (has_columns(graph.edge_data().data)) {
    result.graph =
        result.graph.with_edge_data(edges_among(graph.edge_data(), graph.size(), result.nodes));
  }
  return result;
}

}  // namespace gromov
