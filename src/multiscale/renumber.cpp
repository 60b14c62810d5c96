#include "multiscale/renumber.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "base/cancellation.h"
#include "base/random.h"
#include "graph/canonical_order.h"
#include "graph/shortest_paths.h"

namespace gromov::multiscale {
namespace {

using Colours = std::vector<std::uint64_t>;

/// Bounds the work on paths and grids, whose colours settle only after as many rounds as they are
/// long.
constexpr int kMaxRounds = 32;
constexpr int kMaxLandmarks = 6;

std::uint64_t key_of(double value) { return exact_key(value); }
std::uint64_t key_of(std::int64_t label) { return static_cast<std::uint64_t>(label); }

template <class Rows>
void mix_in(const Rows& data, Colours& colours) {
  for (Index node = 0; node < data.rows(); ++node) {
    if (node % 1024 == 0) checkpoint();
    for (const auto value : data.row(node)) {
      colours[node] = extend_hash(colours[node], key_of(value));
    }
  }
}

std::size_t count_distinct(Colours colours) {
  std::ranges::sort(colours);
  return std::unique(colours.begin(), colours.end()) - colours.begin();
}

void add_neighbours(const EdgeList& list, const Colours& colours, Colours& sums) {
  for (const auto& [source, target, length] : list.edges) {
    sums[source] += extend_hash(colours[target], key_of(length));
    sums[target] += extend_hash(colours[source], key_of(length) + list.options.directed);
  }
}

void add_neighbours(const Matrix& structure, const Colours& colours, Colours& sums) {
  for (Index source = 0; source < structure.rows(); ++source) {
    checkpoint();
    for (Index target = 0; target < structure.cols(); ++target) {
      const std::uint64_t key = key_of(structure(source, target));
      sums[source] += extend_hash(colours[target], key);
      sums[target] += extend_hash(colours[source], key + 1);
    }
  }
}

/// Weisfeiler-Lehman refinement, until it tells no more nodes apart.
template <class Structure>
void refine(const Structure& structure, Colours& colours) {
  std::size_t distinct = count_distinct(colours);
  for (int round = 0; round < kMaxRounds && distinct < colours.size(); ++round) {
    checkpoint();
    Colours next = colours;
    add_neighbours(structure, colours, next);
    std::ranges::transform(next, colours.begin(), scramble);
    if (std::exchange(distinct, count_distinct(colours)) == distinct) break;
  }
}

std::vector<int> ordered_by(const Colours& colours) {
  std::vector<int> order(colours.size());
  std::iota(order.begin(), order.end(), 0);
  checkpoint();
  std::ranges::stable_sort(order, {}, [&](int node) { return colours[node]; });
  return order;
}

/// A node of the rarest colour that is not unique.
std::optional<int> least_tied_node(const Colours& colours) {
  const std::vector<int> order = ordered_by(colours);
  std::optional<int> found;
  std::size_t fewest = order.size() + 1;
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    while (end < order.size() && colours[order[end]] == colours[order[begin]]) ++end;
    if (end - begin == 1 || end - begin >= fewest) continue;
    fewest = end - begin;
    found = order[begin];
  }
  return found;
}

/// Tells the nodes of grids, spheres and the like apart by their distances from a few tied nodes.
/// Where a tie comes from a symmetry, it does not matter which of its nodes is taken.
template <class Structure, class DistancesFrom>
void tell_apart(const Structure& structure, Colours& colours, DistancesFrom distances_from) {
  refine(structure, colours);
  for (int count = 0; count < kMaxLandmarks; ++count) {
    const std::optional<int> landmark = least_tied_node(colours);
    if (!landmark) return;
    mix_in(distances_from(*landmark), colours);
    refine(structure, colours);
  }
}

std::vector<int> positions_in(const std::vector<int>& order) {
  std::vector<int> positions(order.size());
  for (int k = 0; k < std::ssize(order); ++k) positions[order[k]] = k;
  return positions;
}

/// Breadth first, with roots and neighbours taken as they come in `order`.
std::vector<int> breadth_first(const std::vector<Edge>& edges, const std::vector<int>& order) {
  const std::vector<int> rank = positions_in(order);
  std::vector<std::vector<int>> neighbours(order.size());
  for (const Edge& edge : edges) {
    neighbours[rank[edge.source]].push_back(rank[edge.target]);
    neighbours[rank[edge.target]].push_back(rank[edge.source]);
  }
  checkpoint();
  std::vector<int> visited;
  std::vector<bool> seen(order.size());
  const auto visit = [&](int node) {
    if (!seen[node]) visited.push_back(node);
    seen[node] = true;
  };
  std::size_t next = 0;
  for (int root = 0; root < std::ssize(order); ++root) {
    for (visit(root); next < visited.size(); ++next) {
      std::vector<int>& around = neighbours[visited[next]];
      std::ranges::sort(around);
      std::ranges::for_each(around, visit);
    }
  }
  for (int& node : visited) node = order[node];
  return visited;
}

EdgeList renumbered_edges(EdgeList list, const std::vector<int>& order) {
  const std::vector<int> position = positions_in(order);
  for (auto& [source, target, length] : list.edges) {
    source = position[source];
    target = position[target];
    if (!list.options.directed && source > target) std::swap(source, target);
  }
  checkpoint();
  std::ranges::sort(list.edges, {}, [](const Edge& e) { return std::pair(e.source, e.target); });
  return list;
}

std::uint64_t hash_of(const EdgeList& list) {
  std::uint64_t hash =
      extend_hash(list.options.directed, key_of(list.options.unreachable.value_or(-1)));
  for (const auto& [source, target, length] : list.edges) {
    hash = extend_hash(extend_hash(extend_hash(hash, source), target), key_of(length));
  }
  return hash;
}

std::uint64_t hash_of(const Matrix& structure, const std::vector<int>& order) {
  const std::vector<int> position = positions_in(order);
  std::uint64_t hash = 0;
  for (const int row : order) {
    checkpoint();
    std::uint64_t sum = 0;
    for (Index k = 0; k < structure.cols(); ++k)
      sum += extend_hash(position[k], key_of(structure(row, k)));
    hash = extend_hash(hash, sum);
  }
  return hash;
}

}  // namespace

RenumberedGraph renumber(const Graph& graph, NodeCost node_cost) {
  const auto* cloud = std::get_if<PointList>(&graph.data().source);
  const auto* list = std::get_if<EdgeList>(&graph.data().source);
  const auto* matrix = std::get_if<Matrix>(&graph.data().source);
  Colours colours(graph.size());
  mix_in(graph.weights(), colours);
  const bool keeps_features = NodeTerm{node_cost}.compares_features();
  if (keeps_features) mix_in(graph.features(), colours);
  if (node_cost == NodeCost::hamming) mix_in(graph.labels(), colours);
  if (cloud) mix_in(cloud->points, colours);
  if (list) {
    PathSearch search(graph.size(), {list->edges, {.directed = false}});
    tell_apart(*list, colours, [&](int node) {
      Vector distances = Vector::Constant(graph.size(), std::numeric_limits<double>::infinity());
      search.lower_to_distances_from(node, std::span(distances.data(), distances.size()));
      return distances;
    });
  }
  if (matrix) tell_apart(*matrix, colours, [&](int node) -> Vector { return matrix->row(node); });
  std::vector<int> order = ordered_by(colours);
  if (list) order = breadth_first(list->edges, order);

  const auto data = std::make_shared<Graph::Data>();
  data->nodes = {.weights = graph.weights()(order), .name = graph.name()};
  const auto columns = [](const auto& matrix) { return Eigen::seqN(0, matrix.cols()); };
  if (keeps_features) {
    data->nodes.features = graph.features()(order, columns(graph.features()));
  } else if (node_cost == NodeCost::hamming) {
    data->nodes.labels = graph.labels()(order, columns(graph.labels()));
  }
  std::uint64_t fingerprint = 0;
  if (cloud) {
    data->source = PointList{cloud->points(order, columns(cloud->points)), cloud->metric};
    fingerprint = static_cast<std::uint64_t>(cloud->metric);
  } else if (matrix) {
    fingerprint = hash_of(*matrix, order);
  } else {
    fingerprint = hash_of(data->source.emplace<EdgeList>(renumbered_edges(*list, order)));
  }
  for (const int node : order) fingerprint = extend_hash(fingerprint, colours[node]);
  return {Graph(data), graph, std::move(order), fingerprint};
}

}  // namespace gromov::multiscale
