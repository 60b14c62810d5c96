#pragma once

#include <span>

#include "base/grid.h"
#include "gromov/gromov_wasserstein.h"

namespace gromov {

/// Where the node term comes from.
enum class NodeCost { none, euclidean, hamming, given, cosine, correlation, kl };

/// The node term of a plan T is sum_ij d(a_i, a'_j)^power T_ij, or that with a given matrix.
struct NodeTerm {
  NodeCost kind = NodeCost::none;
  double power = 2;
  /// So many columns of labels follow the features, and each that differs adds `label_cost`.
  int label_columns = 0;
  double label_cost = 0;

  /// What `metric` means for these graphs. Some of them may lack that data.
  static NodeCost kind_for(FeatureMetric metric, std::span<const Graph> graphs);

  /// Whether a node's features are normalised first. See feature_space.h.
  bool normalises_features() const {
    return kind == NodeCost::cosine || kind == NodeCost::correlation || kind == NodeCost::kl;
  }
  bool compares_features() const { return kind == NodeCost::euclidean || normalises_features(); }
  bool is_symmetric() const { return kind != NodeCost::kl; }

  /// The metric that asks for this kind.
  FeatureMetric metric() const;

  /// The number of values that it compares at each of the graph's nodes.
  int columns(const Graph& graph) const;

  /// How many of that many values are features, which come first.
  int feature_count(int values) const { return compares_features() ? values - label_columns : 0; }

  /// One of those values: a feature, or the bits of a label.
  double datum(const Graph& graph, int node, int column) const;

  /// Sets `data` to a column for each of `nodes`: its datum(), normalised if the metric does that.
  void gather(const Graph& graph, std::span<const int> nodes, Grid& data) const;

  /// The cost between node i of g and node j of h; 0 for a given matrix, which it does not hold.
  double between(const Graph& g, Index i, const Graph& h, Index j) const;

  /// The cost between two columns of gather(), for the kinds euclidean and hamming.
  double between(const Grid& data, int i, int k) const;

  /// Sets `cost`, which comes as zeros, to `weight` times the costs between all columns of two such
  /// matrices, or times `given`.
  void fill(Grid& cost, double weight, const Grid& rows, const Grid& columns,
            ConstView given) const;
};

}  // namespace gromov
