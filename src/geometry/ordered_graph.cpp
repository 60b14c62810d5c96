#include "geometry/ordered_graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/cancellation.h"
#include "base/infinity.h"
#include "base/random.h"
#include "graph/edge_data.h"
#include "graph/shortest_paths.h"

namespace gromov {
namespace {

using Colours = std::vector<std::uint64_t>;

/// Bounds the work on paths and grids, whose colours settle only after as many rounds as they are
/// long.
constexpr int kMaxRounds = 32;
constexpr int kMaxSingledOut = 4;
constexpr std::size_t kUniqueSources = 3;

/// A value's key in a unit of its kind, with few enough digits that the unit's rounding is lost.
class UnitFreeKeys {
 public:
  explicit UnitFreeKeys(double largest) : unit_(largest > 0 && largest < kInfinity ? largest : 1) {}
  std::uint64_t operator()(double value) const {
    return exact_key(static_cast<float>(value / unit_));
  }

 private:
  double unit_;
};

template <class Rows>
void mix_in(const Rows& data, Colours& colours, auto key_of) {
  for (Index node = 0; node < data.rows(); ++node) {
    if (node % 1024 == 0) checkpoint();
    for (Index k = 0; k < data.cols(); ++k) {
      colours[node] = extend_hash(colours[node], key_of(data(node, k)));
    }
  }
}

/// Calls visit(source, target, value) for each entry, and for an undirected edge in both
/// directions.
void for_each_entry(const Graph& graph, auto visit) {
  checkpoint();
  if (const auto* list = std::get_if<EdgeList>(&graph.data().source)) {
    for (const auto [source, target, length] : list->edges) {
      visit(source, target, length);
      if (!list->options.directed && source != target) visit(target, source, length);
    }
  } else if (const auto* matrix = std::get_if<Matrix>(&graph.data().source)) {
    for (int source = 0; source < matrix->rows(); ++source) {
      checkpoint();
      for (int target = 0; target < matrix->cols(); ++target)
        visit(source, target, (*matrix)(source, target));
    }
  }
}

std::size_t count_distinct(Colours colours) {
  std::ranges::sort(colours);
  return std::unique(colours.begin(), colours.end()) - colours.begin();
}

/// Weisfeiler-Lehman refinement, until it tells no more nodes apart.
void refine(const Graph& graph, UnitFreeKeys key_of, Colours& colours) {
  std::size_t distinct = count_distinct(colours);
  for (int round = 0; round < kMaxRounds && distinct < colours.size(); ++round) {
    Colours next = colours;
    for_each_entry(graph, [&](int source, int target, double value) {
      next[source] += extend_hash(colours[target], key_of(value));
      next[target] += extend_hash(colours[source], key_of(value) + 1);
    });
    std::ranges::transform(next, colours.begin(), scramble);
    if (std::exchange(distinct, count_distinct(colours)) == distinct) break;
  }
}

std::vector<int> ordered_by(const Colours& colours, const Colours& for_ties) {
  std::vector<int> order(colours.size());
  std::iota(order.begin(), order.end(), 0);
  checkpoint();
  std::ranges::stable_sort(order, {},
                           [&](int node) { return std::pair(colours[node], for_ties[node]); });
  return order;
}

/// A node of the rarest colour that is not unique, and then a few whose colours are; or none.
std::vector<int> nodes_to_measure_from(const Colours& colours) {
  const std::vector<int> order = ordered_by(colours, colours);
  std::vector<int> nodes{-1};
  std::size_t fewest = order.size() + 1;
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    while (end < order.size() && colours[order[end]] == colours[order[begin]]) ++end;
    if (end - begin == 1 && nodes.size() <= kUniqueSources) nodes.push_back(order[begin]);
    if (end - begin == 1 || end - begin >= fewest) continue;
    fewest = end - begin;
    nodes[0] = order[begin];
  }
  return nodes[0] < 0 ? std::vector<int>() : nodes;
}

/// Tells the nodes of grids, spheres and the like apart by their distances from a few others. A tie
/// that outlasts the distances from unique nodes nearly always comes from a symmetry, and then it
/// does not matter which of its nodes is singled out.
void tell_apart(const Graph& graph, UnitFreeKeys key_of, Colours& colours) {
  const auto* list = std::get_if<EdgeList>(&graph.data().source);
  EdgeList steps{list != nullptr ? list->edges : std::vector<Edge>(), {}};
  for (Edge& edge : steps.edges) edge.length = std::abs(edge.length);
  PathSearch search(graph.size(), steps);
  refine(graph, key_of, colours);
  for (int round = 0; round < 2 * kMaxSingledOut; ++round) {
    const std::vector<int> nodes = nodes_to_measure_from(colours);
    if (nodes.empty()) return;
    const std::span sources =
        round % 2 == 0 ? std::span(nodes).subspan(1) : std::span(nodes).first(1);
    for (const int node : sources) {
      Vector distances = Vector::Constant(graph.size(), kInfinity);
      if (list == nullptr) distances = std::get<Matrix>(graph.data().source).row(node);
      if (list != nullptr) search.lower_to_distances_from(node, {distances.data(), colours.size()});
      mix_in(distances, colours, key_of);
      colours[node] = scramble(colours[node]);
    }
    refine(graph, key_of, colours);
  }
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

}  // namespace

OrderedGraph::OrderedGraph(const Graph& given, ComparedData compared, Threads threads)
    : graph(given) {
  const auto* cloud = std::get_if<PointList>(&graph.data().source);
  const auto* list = std::get_if<EdgeList>(&graph.data().source);
  const AttributedEdges none;
  const AttributedEdges& edges = compared.edges ? graph.edge_data() : none;
  Colours colours(graph.size());
  if (compared.labels) mix_in(graph.labels(), colours, [](std::int64_t label) { return label; });
  for_each_arc(edges, [&](int source, int target, Index row) {
    const std::uint64_t key = hash_of_row(edges.data, row).exact;
    colours[source] += scramble(key);
    colours[target] += scramble(key + 1);
  });
  Colours exact = colours;
  const auto mix_in_both = [&](const auto& values) {
    mix_in(values, colours, UnitFreeKeys(values.cwiseAbs().maxCoeff()));
    mix_in(values, exact, exact_key);
  };
  mix_in_both(graph.weights());
  if (compared.features) mix_in_both(graph.features());
  if (cloud != nullptr) {
    mix_in_both(cloud->points);
  } else {
    double largest = 0;
    for_each_entry(graph,
                   [&](int, int, double value) { largest = std::max(largest, std::abs(value)); });
    tell_apart(graph, UnitFreeKeys(largest), colours);
  }
  original = ordered_by(colours, exact);
  if (list != nullptr) original = breadth_first(list->edges, original);
  weights = graph.weights()(original);
  geometry = geometry_of(graph, original, threads);

  fingerprint.exact = cloud != nullptr ? static_cast<std::uint64_t>(cloud->metric)
                      : list != nullptr
                          ? extend_hash(scramble(has_sparse_structure(graph) ? 1 : 2),
                                        exact_key(list->options.unreachable.value_or(-1)))
                          : 0;
  const std::vector<int> position = positions_in(original);
  const auto add = [&](int source, int target, std::uint64_t key) {
    fingerprint.exact +=
        extend_hash(scramble(position[source] * graph.size() + position[target]), key);
  };
  for_each_entry(graph, [&](int i, int k, double value) { add(i, k, exact_key(value)); });
  for_each_arc(edges,
               [&](int i, int k, Index row) { add(i, k, hash_of_row(edges.data, row).exact); });
  for (const int node : original) {
    fingerprint = {extend_hash(fingerprint.coarse, colours[node]),
                   extend_hash(fingerprint.exact, exact[node])};
  }
}

}  // namespace gromov
