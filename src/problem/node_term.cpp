#include "problem/node_term.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "base/cancellation.h"
#include "base/power.h"
#include "kernels/dispatch.h"
#include "kernels/gradient.h"
#include "kernels/matrix_updates.h"
#include "problem/feature_space.h"

namespace gromov {
namespace {

constexpr std::array<std::pair<FeatureMetric, NodeCost>, 5> kKindOfMetric{{
    {FeatureMetric::euclidean, NodeCost::euclidean},
    {FeatureMetric::hamming, NodeCost::hamming},
    {FeatureMetric::cosine, NodeCost::cosine},
    {FeatureMetric::correlation, NodeCost::correlation},
    {FeatureMetric::kl, NodeCost::kl},
}};

void raise_and_scale(std::span<double> values, double power, double weight) {
  if (power == 1) {
    for (double& value : values) value *= weight;
  } else if (power == 0.5) {
    for (double& value : values) value = weight * std::sqrt(value);
  } else {
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (k % 65536 == 65535) checkpoint();
      values[k] = weight * absolute_power(values[k], power);
    }
  }
}

/// For the labels from row `first` on.
void add_label_costs(Grid& cost, double each, const Grid& rows, const Grid& columns, int first) {
  for (int k = first; k < rows.rows(); ++k) {
    for (int i = 0; i < cost.rows(); ++i) {
      const auto label = std::bit_cast<std::int64_t>(rows[k][i]);
      for (int j = 0; j < cost.columns(); ++j) {
        cost[i][j] += std::bit_cast<std::int64_t>(columns[k][j]) == label ? 0 : each;
      }
    }
  }
}

}  // namespace

NodeCost NodeTerm::kind_for(FeatureMetric metric, std::span<const Graph> graphs) {
  for (const auto& [own_metric, own_kind] : kKindOfMetric) {
    if (metric == own_metric) return own_kind;
  }
  const auto has_features = [](const Graph& graph) { return graph.features().cols() > 0; };
  const auto has_labels = [](const Graph& graph) { return graph.labels().cols() > 0; };
  if (std::ranges::all_of(graphs, has_features)) return NodeCost::euclidean;
  if (std::ranges::all_of(graphs, has_labels)) return NodeCost::hamming;
  if (std::ranges::any_of(graphs, has_features)) return NodeCost::euclidean;
  return std::ranges::any_of(graphs, has_labels) ? NodeCost::hamming : NodeCost::none;
}

FeatureMetric NodeTerm::metric() const {
  for (const auto& [own_metric, own_kind] : kKindOfMetric) {
    if (kind == own_kind) return own_metric;
  }
  return FeatureMetric::automatic;
}

int NodeTerm::columns(const Graph& graph) const {
  if (compares_features()) return static_cast<int>(graph.features().cols()) + label_columns;
  return kind == NodeCost::hamming ? static_cast<int>(graph.labels().cols()) : 0;
}

double NodeTerm::datum(const Graph& graph, int node, int column) const {
  const Index features = compares_features() ? graph.features().cols() : 0;
  return column < features ? graph.features()(node, column) + 0.0
                           : std::bit_cast<double>(graph.labels()(node, column - features));
}

void NodeTerm::gather(const Graph& graph, std::span<const int> nodes, Grid& data) const {
  const int rows =
      normalises_features() ? feature_point_size(kind, graph) + label_columns : columns(graph);
  data.assign_zeros(rows, static_cast<int>(nodes.size()));
  for (int i = 0; i < data.columns(); ++i) {
    if (i % 256 == 255) checkpoint();
    if (normalises_features()) {
      const Eigen::RowVectorXd point = feature_point(kind, graph, nodes[i]);
      for (int k = 0; k < point.size(); ++k) data[k][i] = point[k];
      for (int k = 0; k < label_columns; ++k) {
        data[rows - label_columns + k][i] = std::bit_cast<double>(graph.labels()(nodes[i], k));
      }
    } else {
      for (int k = 0; k < data.rows(); ++k) data[k][i] = datum(graph, nodes[i], k);
    }
  }
}

double NodeTerm::between(const Graph& g, Index i, const Graph& h, Index j) const {
  const auto differing = [&] {
    return static_cast<double>(g.labels().row(i).cwiseNotEqual(h.labels().row(j)).count());
  };
  if (label_columns > 0)
    return NodeTerm{kind, power}.between(g, i, h, j) + label_cost * differing();
  if (normalises_features()) {
    const Eigen::RowVectorXd a = feature_point(kind, g, i);
    const Eigen::RowVectorXd b = feature_point(kind, h, j);
    return absolute_power(kind == NodeCost::kl ? divergence(a, b) : (a - b).squaredNorm(), power);
  }
  if (kind == NodeCost::euclidean) {
    return absolute_power((g.features().row(i) - h.features().row(j)).norm(), power);
  }
  return kind == NodeCost::hamming ? absolute_power(differing(), power) : 0;
}

double NodeTerm::between(const Grid& data, int i, int k) const {
  const int features = feature_count(data.rows());
  double squares = 0;
  double differing = 0;
  for (int column = 0; column < data.rows(); ++column) {
    const double a = data[column][i];
    const double b = data[column][k];
    if (column < features) {
      squares += (a - b) * (a - b);
    } else if (std::bit_cast<std::int64_t>(a) != std::bit_cast<std::int64_t>(b)) {
      ++differing;
    }
  }
  if (kind == NodeCost::hamming) return absolute_power(differing, power);
  return absolute_power(squares, power / 2) + label_cost * differing;
}

void NodeTerm::fill(Grid& cost, double weight, const Grid& rows, const Grid& columns,
                    ConstView given) const {
  switch (kind) {
    case NodeCost::none:
      return;
    case NodeCost::euclidean:
    case NodeCost::cosine:
    case NodeCost::correlation: {
      const int features = feature_count(rows.rows());
      add_column_distances(cost, rows, columns, features, 1, 2);
      raise_and_scale(cost.values(), kind == NodeCost::euclidean ? power / 2 : power, weight);
      return add_label_costs(cost, weight * label_cost, rows, columns, features);
    }
    case NodeCost::kl:
      fill_divergences(cost, rows, columns);
      return raise_and_scale(cost.values(), power, weight);
    case NodeCost::hamming:
      kernels<GradientKernels>().add_mismatches(cost.view(), rows.view(), columns.view());
      return raise_and_scale(cost.values(), rows.rows() == 1 ? 1 : power, weight);
    case NodeCost::given:
      for (int i = 0; i < cost.rows(); ++i) {
        for (int j = 0; j < cost.columns(); ++j) cost[i][j] = weight * std::max(given[i][j], 0.0);
      }
      return;
  }
}

}  // namespace gromov
