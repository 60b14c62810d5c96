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
#include "problem/feature_space.h"
#include "problem/matrix_updates.h"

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
  if (compares_features()) return static_cast<int>(graph.features().cols());
  return kind == NodeCost::hamming ? static_cast<int>(graph.labels().cols()) : 0;
}

double NodeTerm::datum(const Graph& graph, int node, int column) const {
  return compares_features() ? graph.features()(node, column) + 0.0
                             : std::bit_cast<double>(graph.labels()(node, column));
}

void NodeTerm::gather(const Graph& graph, std::span<const int> nodes, Grid& data) const {
  const int rows = normalises_features() ? feature_point_size(kind, graph) : columns(graph);
  data.assign_zeros(rows, static_cast<int>(nodes.size()));
  for (int i = 0; i < data.columns(); ++i) {
    if (i % 256 == 255) checkpoint();
    if (normalises_features()) {
      const Eigen::RowVectorXd point = feature_point(kind, graph, nodes[i]);
      for (int k = 0; k < data.rows(); ++k) data[k][i] = point[k];
    } else {
      for (int k = 0; k < data.rows(); ++k) data[k][i] = datum(graph, nodes[i], k);
    }
  }
}

double NodeTerm::between(const Graph& g, Index i, const Graph& h, Index j) const {
  if (normalises_features()) {
    const Eigen::RowVectorXd a = feature_point(kind, g, i);
    const Eigen::RowVectorXd b = feature_point(kind, h, j);
    return absolute_power(kind == NodeCost::kl ? divergence(a, b) : (a - b).squaredNorm(), power);
  }
  if (kind == NodeCost::euclidean) {
    return absolute_power((g.features().row(i) - h.features().row(j)).norm(), power);
  }
  if (kind != NodeCost::hamming) return 0;
  const Index differing = g.labels().row(i).cwiseNotEqual(h.labels().row(j)).count();
  return absolute_power(static_cast<double>(differing), power);
}

double NodeTerm::between(const Grid& data, int i, int k) const {
  const bool has_labels = kind == NodeCost::hamming;
  double sum = 0;
  for (int column = 0; column < data.rows(); ++column) {
    const double a = data[column][i];
    const double b = data[column][k];
    sum += has_labels ? std::bit_cast<std::int64_t>(a) != std::bit_cast<std::int64_t>(b)
                      : (a - b) * (a - b);
  }
  return absolute_power(sum, power / (has_labels ? 1 : 2));
}

void NodeTerm::fill(Grid& cost, double weight, const Grid& rows, const Grid& columns,
                    ConstView given) const {
  switch (kind) {
    case NodeCost::none:
      return;
    case NodeCost::euclidean:
      add_column_distances(cost, rows, columns, rows.rows(), 1, 2);
      return raise_and_scale(cost.values(), power / 2, weight);
    case NodeCost::cosine:
    case NodeCost::correlation:
      add_column_distances(cost, rows, columns, rows.rows(), 1, 2);
      return raise_and_scale(cost.values(), power, weight);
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
