#include "solve/networks/network.h"

#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>

#include "base/buckets.h"
#include "geometry/ordered_graph.h"
#include "graph/edge_data.h"
#include "problem/feature_space.h"
#include "solve/networks/bits.h"

namespace gromov::networks {
namespace {

const EdgeList& edges_of(const Graph& graph) { return std::get<EdgeList>(graph.data().source); }

bool have_alike(const auto& a, const auto& b) { return a.cols() > 0 && a.cols() == b.cols(); }

Network linked(const Graph& graph, std::vector<int> original) {
  const std::vector<int> position = positions_in(original);
  const Buckets<int> around(original.size(), [&](auto add) {
    checkpoint();
    for (const auto& [source, target, length] : edges_of(graph).edges) {
      if (source == target) continue;
      add(position[source], position[target]);
      add(position[target], position[source]);
    }
  });
  Network network;
  network.original = std::move(original);
  std::vector<int>& ends = network.ends;
  network.first.push_back(0);
  for (int node = 0; node < network.size(); ++node) {
    if (node % kBand == 0) checkpoint();
    const auto own = ends.insert(ends.end(), around.of(node).begin(), around.of(node).end());
    std::sort(own, ends.end());
    ends.erase(std::unique(own, ends.end()), ends.end());
    network.first.push_back(static_cast<int>(ends.size()));
  }
  std::vector<int> next = network.first;
  for (const int end : ends) network.reverse.push_back(next[end]++);
  return network;
}

/// One over the triangles that a link lies in, with itself, to the power `discount`.
std::vector<float> weights_of_links(const Network& network, float discount, Threads threads) {
  constexpr std::size_t kMostLooks = 32;
  std::vector<float> weights(network.ends.size());
  const auto cycles = 100 * static_cast<double>(weights.size());
  threads.worth(cycles).for_bands(network.size(), 256, [&](int begin, int end) {
    for (int node = begin; node < end; ++node) {
      for (const int link : network.links(node)) {
        const int other = network.ends[link];
        if (std::pair(network.degree(other), other) < std::pair(network.degree(node), node))
          continue;
        const std::span<const int> around = network.neighbours(node);
        const std::size_t step = 1 + around.size() / kMostLooks;
        std::size_t triangles = 0;
        for (std::size_t k = 0; k < around.size(); k += step) {
          if (network.link_between(other, around[k]) != kNone) triangles += step;
        }
        weights[link] = weights[network.reverse[link]] =
            odds_of(-discount * bits_of(static_cast<float>(1 + triangles)));
      }
    }
  });
  return weights;
}

Both<FloatGrid> traits_of_nodes(const Both<const Graph*>& graphs, const Both<Network*>& networks,
                                ComparedData compared, FeatureMetric metric) {
  const NodeCost kind = NodeTerm::kind_for(metric, std::array{*graphs[0], *graphs[1]});
  Both<Matrix> features;
  Both<LabelMatrix> labels;
  for (const int side : {0, 1}) {
    const std::vector<int>& order = networks[side]->original;
    const Graph& graph = *graphs[side];
    features[side].resize(graph.size(), 0);
    if (compared.features) {
      require_in_domain(kind, graph, describe(graph, "a network"));
      features[side] = feature_points(kind, graph)(order, Eigen::indexing::all);
    }
    if (compared.labels) labels[side] = graph.labels()(order, Eigen::indexing::all);
  }
  return traits_of(features, labels);
}

/// Strengths have long tails, so values well above the mean are compared by their ratios.
void compress(Both<Matrix>& values) {
  const auto count = static_cast<double>(values[0].rows() + values[1].rows());
  for (Index k = 0; k < values[0].cols(); ++k) {
    double mean = 0;
    for (const Matrix& own : values) {
      for (const double value : own.col(k)) mean += std::abs(value) / count;
    }
    if (mean == 0) continue;
    for (Matrix& own : values) {
      for (double& value : own.col(k)) {
        value = std::copysign(bits_of(static_cast<float>(1 + std::abs(value) / mean * 4)), value);
      }
    }
  }
}

/// A directed link has the traits of the edge along it, and then those of the edge against it. Each
/// begins with a 1, so that they differ from those of no edge.
void add_link_traits(const Both<const Graph*>& graphs, const Both<Network*>& networks,
                     bool uses_data) {
  const EdgeData& first = graphs[0]->edge_data().data;
  const EdgeData& second = graphs[1]->edge_data().data;
  const Index feature_count =
      uses_data && have_alike(first.features, second.features) ? first.features.cols() : 0;
  const Index label_count =
      uses_data && have_alike(first.labels, second.labels) ? first.labels.cols() : 0;
  Both<Matrix> features;
  Both<LabelMatrix> labels;
  Both<std::vector<Edge>> edges;  // Between positions, and in their order.
  for (const int side : {0, 1}) {
    const Network& network = *networks[side];
    const std::vector<int> position = positions_in(network.original);
    const EdgeList& list = edges_of(*graphs[side]);
    for (const auto& [source, target, length] : list.edges) {
      Edge edge{position[source], position[target], length};
      if (!list.options.directed && edge.source > edge.target) std::swap(edge.source, edge.target);
      if (source != target) edges[side].push_back(edge);
    }
    checkpoint();
    std::ranges::sort(edges[side], {}, [](const Edge& e) { return std::pair(e.source, e.target); });
    features[side].setZero(std::ssize(edges[side]), 1 + feature_count);
    labels[side].setZero(std::ssize(edges[side]), label_count);
    const AttributedEdges& attributed = graphs[side]->edge_data();
    for (Index e = 0; e < std::ssize(edges[side]); ++e) {
      const auto [source, target, length] = edges[side][e];
      features[side](e, 0) = length;
      if (feature_count + label_count == 0) continue;
      if (e % kBand == 0) checkpoint();
      const Index row = row_between(attributed, network.original[source], network.original[target]);
      if (row == kNoEdge) continue;
      if (label_count > 0) labels[side].row(e) = attributed.data.labels.row(row);
      if (feature_count > 0) {
        features[side].row(e).tail(feature_count) = attributed.data.features.row(row);
      }
    }
  }
  compress(features);
  const Both<FloatGrid> traits = traits_of(features, labels);
  const int width = traits[0].columns();
  const bool is_directed =
      edges_of(*graphs[0]).options.directed && edges_of(*graphs[1]).options.directed;
  if (width == 0 && !is_directed) return;
  for (const int side : {0, 1}) {
    Network& network = *networks[side];
    FloatGrid& out = network.link_traits;
    out.assign_zeros(static_cast<int>(network.ends.size()), is_directed ? 2 * width + 2 : width);
    for (int e = 0; e < std::ssize(edges[side]); ++e) {
      if (e % kBand == 0) checkpoint();
      const int link = network.link_between(edges[side][e].source, edges[side][e].target);
      for (float* to : {out[link], out[network.reverse[link]] + (is_directed ? width + 1 : 0)}) {
        if (is_directed) *to++ = 1;
        if (width > 0) std::copy_n(traits[side][e], width, to);
      }
    }
  }
}

}  // namespace

NetworkPair::NetworkPair(const Graph& g, const Graph& h, const NetworkOptions& options,
                         Threads threads) {
  const ComparedData compared{.features = options.uses_features &&
                                          options.feature_metric != FeatureMetric::hamming &&
                                          have_alike(g.features(), h.features()),
                              .labels = options.uses_labels && have_alike(g.labels(), h.labels()),
                              .edges = options.uses_edge_data};
  Both<const Graph*> graphs{&g, &h};
  const Both<Network*> networks{&rows, &columns};
  Both<std::tuple<int, std::size_t, std::uint64_t>> keys;
  threads.worth(1000.0 * static_cast<double>(g.size())).for_each(2, [&](int side, int) {
    OrderedGraph ordered(*graphs[side], compared, {});
    *networks[side] = linked(*graphs[side], std::move(ordered.original));
    keys[side] = {networks[side]->size(), networks[side]->ends.size(), ordered.fingerprint.coarse};
  });
  swapped = keys[1] < keys[0];
  if (swapped) {
    std::swap(rows, columns);
    std::swap(graphs[0], graphs[1]);
  }
  Both<FloatGrid> traits = traits_of_nodes(graphs, networks, compared, options.feature_metric);
  rows.node_traits = std::move(traits[0]);
  columns.node_traits = std::move(traits[1]);
  add_link_traits(graphs, networks, options.uses_edge_data);
  // Without the discount, cliques overrule node data, and ACM-DBLP has 73% right in place of 77%.
  // Where there is none to overrule, the full discount leaves the cliques of yeast unsettled.
  link_weights = weights_of_links(rows, rows.node_traits.columns() > 0 ? 1 : 0.5F, threads);

  const Both<std::vector<int>> position{positions_in(rows.original),
                                        positions_in(columns.original)};
  const auto enter = [&](std::vector<int>& partners, int of_g, int of_h) {
    partners[position[0][swapped ? of_h : of_g]] = position[1][swapped ? of_g : of_h];
  };
  known.assign(rows.size(), kNone);
  for (const auto [of_g, of_h] : options.landmarks) enter(known, of_g, of_h);
  if (!options.partners.empty()) given.assign(rows.size(), kNone);
  for (int node = 0; node < std::ssize(options.partners); ++node) {
    if (options.partners[node] != kNone) enter(given, node, options.partners[node]);
  }
}

}  // namespace gromov::networks
