#include "gromov/auto_alpha.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/power.h"
#include "base/random.h"
#include "base/sampling.h"
#include "geometry/ordered_graph.h"
#include "graph/edge_data.h"
#include "plans/rounding.h"
#include "problem/edge_checks.h"
#include "problem/edge_shares.h"
#include "problem/feature_space.h"
#include "problem/objective.h"

namespace gromov {
namespace {

/// Larger graphs of points or paths are judged by kRows of their rows.
constexpr Index kWholeNodes = 1000;
constexpr int kRows = 128;
constexpr int kBins = 512;
/// Of more distinct node data than this, so many are drawn.
constexpr int kNodeDraws = 512;
/// Doubles below 1 are 1e-16 apart, so this is where 1 - alpha has two digits left.
constexpr double kLeastNodeWeight = 1e-14;
/// And this is where it has seven.
constexpr double kLeastExactNodeWeight = 1e-9;
constexpr double kLeastStructureWeight = 1e-300;

/// A node of one of the graphs. Nodes with equal keys can stand for each other.
struct KeyedNode {
  std::uint64_t key = 0;
  double weight = 0;
  int graph = 0;
  int node = 0;
};

/// At most `count` nodes, with weights that sum to 1: one for each key, or else evenly spaced ones
/// in the order of the keys.
std::vector<KeyedNode> representatives(std::vector<KeyedNode> nodes, int count) {
  std::erase_if(nodes, [](const KeyedNode& node) { return node.weight == 0; });
  std::ranges::stable_sort(nodes, {},
                           [](const KeyedNode& node) { return std::pair(node.key, node.weight); });
  std::vector<KeyedNode> distinct;
  double total = 0;
  for (const KeyedNode& node : nodes) {
    total += node.weight;
    if (!distinct.empty() && distinct.back().key == node.key) {
      distinct.back().weight += node.weight;
    } else {
      distinct.push_back(node);
    }
  }
  for (KeyedNode& node : distinct) node.weight /= total;
  if (std::ssize(distinct) <= count) return distinct;
  std::vector<KeyedNode> drawn;
  double passed = 0;
  for (const KeyedNode& node : distinct) {
    passed += node.weight * count;
    while (static_cast<double>(drawn.size()) + 0.5 < passed) {
      drawn.push_back({node.key, 1.0 / count, node.graph, node.node});
    }
  }
  return drawn;
}

/// Keys in the order of the features themselves, which a change of their unit keeps.
void rank_by_features(std::span<const Graph> graphs, std::vector<KeyedNode>& nodes) {
  const auto features = [&](const KeyedNode& node) {
    const Matrix& all = graphs[node.graph].features();
    return std::span(&all(node.node, 0), all.cols());
  };
  std::size_t comparisons = 0;
  const auto is_before = [&](const KeyedNode& a, const KeyedNode& b) {
    if (++comparisons % 4096 == 0) checkpoint();
    return std::ranges::lexicographical_compare(features(a), features(b));
  };
  std::ranges::stable_sort(nodes, is_before);
  for (std::size_t k = 1; k < nodes.size(); ++k) {
    nodes[k].key = nodes[k - 1].key + (is_before(nodes[k - 1], nodes[k]) ? 1 : 0);
  }
}

/// The mean cost between two random nodes of random graphs.
double mean_node_cost(std::span<const Graph> graphs, const NodeTerm& term) {
  if (term.label_columns > 0) {
    return mean_node_cost(graphs, {term.kind, term.power}) +
           term.label_cost * mean_node_cost(graphs, {NodeCost::hamming, 1});
  }
  std::vector<KeyedNode> all;
  for (int k = 0; k < std::ssize(graphs); ++k) {
    const int labels = term.compares_features() ? 0 : term.columns(graphs[k]);
    for (int node = 0; node < graphs[k].size(); ++node) {
      if (node % 256 == 0) checkpoint();
      std::uint64_t key = 0;
      for (int column = 0; column < labels; ++column) {
        key = extend_hash(key, std::bit_cast<std::uint64_t>(term.datum(graphs[k], node, column)));
      }
      all.push_back({key, graphs[k].weights()[node], k, node});
    }
  }
  if (term.compares_features()) rank_by_features(graphs, all);
  const std::vector<KeyedNode> nodes = representatives(std::move(all), kNodeDraws);
  const Index count = std::ssize(nodes);
  NodeData data;
  data.weights.resize(count);
  const auto copy_rows = [&](auto& matrix, auto rows_of) {
    matrix.resize(count, term.columns(graphs[0]));
    for (Index k = 0; k < count; ++k) {
      matrix.row(k) = (graphs[nodes[k].graph].*rows_of)().row(nodes[k].node);
      data.weights[k] = nodes[k].weight;
    }
  };
  term.compares_features() ? copy_rows(data.features, &Graph::features)
                           : copy_rows(data.labels, &Graph::labels);
  const Graph pool = Graph::from_edges(count, {}, {}, std::move(data));
  return pool.weights().dot(node_cost_matrix(term, pool, pool) * pool.weights());
}

struct Bin {
  double mean = 0;
  double weight = 0;
};

/// The bins that are not empty, of the values that for_each(add) gives to add(value, weight).
std::vector<Bin> histogram(auto for_each) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for_each([&](double value, double weight) {
    if (weight == 0) return;
    least = std::min(least, value);
    most = std::max(most, value);
  });
  const double range = most - least;
  if (range == 0 || !std::isfinite(range)) return {{most, 1}};
  std::vector<Bin> bins(kBins + 1);
  for_each([&](double value, double weight) {
    if (weight == 0) return;
    Bin& bin = bins[static_cast<int>((value - least) / range * kBins)];
    bin.mean += weight * (value - least);
    bin.weight += weight;
  });
  std::erase_if(bins, [](const Bin& bin) { return bin.weight == 0; });
  for (Bin& bin : bins) bin.mean = least + bin.mean / bin.weight;
  return bins;
}

std::vector<Bin> histogram_of(const Matrix& rows, const Vector& row_weights,
                              const Vector& weights) {
  return histogram([&](auto add) {
    for (Index i = 0; i < rows.rows(); ++i) {
      if (i % 256 == 255) checkpoint();
      for (Index k = 0; k < rows.cols(); ++k) add(rows(i, k), row_weights[i] * weights[k]);
    }
  });
}

/// Of rows that are evenly spaced in an order that the numbering does not affect.
std::vector<Bin> histogram_of_sample(const Graph& graph) {
  const OrderedGraph ordered(graph, {}, {});
  const Vector& weights = ordered.weights;
  const Quantiles quantiles(weights);
  std::vector<Bin> bins;
  for (int k = 0; k < kRows; ++k) {
    const std::array node{quantiles.at((k + 0.5) / kRows)};
    for (const Bin& bin : histogram_of(ordered.geometry->rows(node), Vector::Ones(1), weights)) {
      bins.push_back({bin.mean, bin.weight / kRows});
    }
  }
  return bins;
}

std::vector<Bin> histogram_of(const Graph& graph) {
  const Vector& weights = graph.weights();
  if (const auto* matrix = std::get_if<Matrix>(&graph.data().source)) {
    return histogram_of(*matrix, weights, weights);
  }
  if (graph.size() <= kWholeNodes) {
    return histogram_of(graph.structure(), weights, weights);
  }
  if (!has_sparse_structure(graph)) return histogram_of_sample(graph);
  const std::unique_ptr<Geometry> geometry = geometry_of(graph);
  const AttributedEdges& entries = *geometry->sparse_entries();
  return histogram([&](auto add) {
    double rest = 1;
    for_each_arc(entries, [&](int source, int target, Index row) {
      add(entries.edges[row].length, weights[source] * weights[target]);
      rest -= weights[source] * weights[target];
    });
    add(0, std::max(rest, 0.0));
  });
}

/// The mean loss between two random entries of random graphs.
double mean_structure_cost(std::span<const Graph> graphs, const StructureTerm& term) {
  std::vector<Bin> all;
  for (const Graph& graph : graphs) {
    checkpoint();
    const std::vector<Bin> own = histogram_of(graph);
    all.insert(all.end(), own.begin(), own.end());
  }
  const std::vector<Bin> bins = histogram([&](auto add) {
    for (const Bin& bin : all) add(bin.mean, bin.weight);
  });
  double total = 0;
  for (const Bin& bin : bins) total += bin.weight;
  return term.visit([&](auto loss) {
    double sum = 0;
    for (const Bin& a : bins) {
      for (const Bin& b : bins) sum += a.weight * b.weight * loss.slopes(a.mean, b.mean).value;
    }
    return sum / (total * total);
  });
}

/// That with the edge term.
double mean_structure_cost(std::span<const Graph> graphs, const Objective& objective) {
  EdgeShares shares;
  for (const Graph& graph : graphs) {
    if (!has_edge_term(objective, graph)) continue;
    checkpoint();
    const Vector& weights = graph.weights();
    for_each_arc(graph.edge_data(), [&](int source, int target, Index row) {
      shares.add(graph.edge_data().data, row,
                 weights[source] * weights[target] / static_cast<double>(graphs.size()));
    });
  }
  return mean_structure_cost(graphs, objective.structure) + objective.beta * shares.mean_cost();
}

FgwOptions without_alpha(FgwOptions options) {
  options.alpha.reset();
  return options;
}

Objective objective_among(std::span<const Graph> graphs, const FgwOptions& options) {
  require(!graphs.empty(), "graphs is empty");
  return resolve_objective(without_alpha(options), graphs,
                           [](std::size_t k) { return concatenate("graphs[", k, "]"); });
}

bool can_be_balanced(TermSizes sizes) {
  return sizes.node > 0 && sizes.structure > 0 && std::isfinite(sizes.node + sizes.structure);
}

}  // namespace

double balancing_alpha(TermSizes sizes) {
  if (!can_be_balanced(sizes)) return 0.5;
  const auto [node_cost, structure_cost] = sizes;
  const double total = node_cost + structure_cost;
  require(structure_cost / total >= kLeastNodeWeight, "the nodes' data costs ",
          node_cost / structure_cost,
          " times as much as the structure, which no alpha below 1 can ",
          "make up for; scale the lengths up or the features down");
  const Rounded lesser(
      std::max(kLeastStructureWeight, std::min(node_cost, structure_cost) / total));
  return node_cost < structure_cost ? lesser.value()
                                    : (lesser.scale - lesser.digits) / lesser.scale;
}

double balancing_length_scale(TermSizes sizes, const FgwOptions& options) {
  if (!can_be_balanced(sizes) || sizes.structure >= kLeastExactNodeWeight * sizes.node) return 1;
  const double degree = options.variant.loss == Loss::kl ? 1 : options.q;
  const double bits = (std::ilogb(sizes.node) - std::ilogb(sizes.structure)) / degree;
  return std::ldexp(1, 2 * static_cast<int>(std::min(std::round(bits / 2), 500.0)));
}

double auto_label_scale(std::span<const Graph> graphs, const FgwOptions& options) {
  const auto has_both = [&](const Graph& graph) {
    return graph.features().cols() > 0 && graph.labels().cols() > 0 &&
           graph.labels().cols() == graphs[0].labels().cols();
  };
  if (!std::ranges::all_of(graphs, has_both)) return 0;
  const NodeTerm term = objective_among(graphs, options).node;
  if (!term.compares_features() || term.kind == NodeCost::kl) return 0;
  const double features = mean_node_cost(graphs, {term.kind, term.power});
  const double labels = mean_node_cost(graphs, {NodeCost::hamming, 1});
  if (!(features > 0 && std::isfinite(features))) return 1;
  // Labels that are all alike here may still differ from those of a later graph.
  return Rounded(root(labels > 0 ? features / labels : features, term.power)).value();
}

std::optional<TermSizes> term_sizes(std::span<const Graph> graphs, const FgwOptions& options) {
  const Objective objective = objective_among(graphs, options);
  if (objective.node.kind == NodeCost::none) return {};
  return TermSizes{mean_node_cost(graphs, objective.node), mean_structure_cost(graphs, objective)};
}

double auto_alpha(std::span<const Graph> graphs, const FgwOptions& options) {
  const std::optional<TermSizes> sizes = term_sizes(graphs, options);
  return sizes ? balancing_alpha(*sizes) : 1;
}

double auto_alpha(const Graph& g, const Graph& h, const FgwOptions& options,
                  const Matrix& feature_cost) {
  const std::optional<TermSizes> sizes = term_sizes(g, h, options, feature_cost);
  return sizes ? balancing_alpha(*sizes) : 1;
}

std::optional<TermSizes> term_sizes(const Graph& g, const Graph& h, const FgwOptions& options,
                                    const Matrix& feature_cost) {
  const Objective objective =
      resolve_objective(without_alpha(options), g, h, without_infinities(feature_cost));
  if (objective.node.kind != NodeCost::given) return term_sizes(std::array{g, h}, options);
  double sum = 0;
  double total = 0;
  for (Index i = 0; i < g.size(); ++i) {
    for (Index j = 0; j < h.size(); ++j) {
      if (std::isinf(feature_cost(i, j))) continue;
      sum += g.weights()[i] * h.weights()[j] * feature_cost(i, j);
      total += g.weights()[i] * h.weights()[j];
    }
  }
  return TermSizes{sum / total, mean_structure_cost(std::array{g, h}, objective)};
}

}  // namespace gromov
