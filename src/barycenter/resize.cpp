#include "barycenter/resize.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "barycenter/update.h"
#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// Masses that differ by less than this share differ by rounding.
constexpr double kMassRounding = 1e-9;

/// What the cost charges for treating two nodes as one.
double merging_cost(const PreparedGraph& graph, const Objective& objective, int i, int k) {
  double structure = 0;
  for (int l = 0; l < graph.size(); ++l) {
    structure += graph.weights[l] *
                 objective.structure.of_difference(graph.structure[i][l] - graph.structure[k][l]);
  }
  return 2 * objective.alpha * structure +
         (1 - objective.alpha) * objective.node.between(graph.node_data, i, k);
}

/// From the most remote node, always on to the nearest that is left.
std::vector<int> tour(const PreparedGraph& graph, const Objective& objective) {
  std::vector<int> nodes(graph.size());
  std::iota(nodes.rbegin(), nodes.rend(), 0);
  std::vector<double> costs(graph.size());
  for (auto next = nodes.begin() + 1; next != nodes.end(); ++next) {
    checkpoint();
    for (const int node : std::span(next, nodes.end())) {
      costs[node] = merging_cost(graph, objective, next[-1], node);
    }
    std::iter_swap(next, std::ranges::min_element(next, nodes.end(), {},
                                                  [&](int node) { return costs[node]; }));
  }
  return nodes;
}

std::vector<int> weighted_from_lightest(std::span<const double> weights) {
  std::vector<int> nodes;
  for (int node = 0; node < std::ssize(weights); ++node) {
    if (weights[node] > 0) nodes.push_back(node);
  }
  std::ranges::stable_sort(nodes, {}, [&](int node) { return weights[node]; });
  return nodes;
}

}  // namespace

Graph resize(const PreparedGraph& graph, const Vector& weights, const Objective& objective) {
  const std::vector<int> rows = weighted_from_lightest(std::span(weights.data(), weights.size()));
  std::vector<int> columns = weighted_from_lightest(graph.weights);
  const bool same_weights = std::ranges::equal(rows, columns, [&](int row, int column) {
    return std::abs(weights[row] - graph.weights[column]) <= kMassRounding * weights[row];
  });
  if (!same_weights) columns = tour(graph, objective);

  // The north-west corner rule. The last column makes up for rounding.
  Member member{&graph, 1};
  auto column = columns.begin();
  double left = graph.weights[*column];
  for (const int row : rows) {
    for (double wanted = weights[row]; wanted > kMassRounding * weights[row];) {
      const bool is_last = column + 1 == columns.end();
      const double mass = is_last ? wanted : std::min(wanted, left);
      member.plan.push_back({row, *column, mass});
      wanted -= mass;
      left -= mass;
      if (!is_last && left <= kMassRounding * graph.weights[*column])
        left = graph.weights[*++column];
    }
  }
  sort_by_position(member.plan);
  const Graph blank = Graph::from_edges(weights.size(), {}, {}, {.weights = weights});
  return update(blank, {&member, 1}, objective, Fixed::none, 1);
}

Index resolve_size(std::optional<Index> size, std::span<const Graph> graphs,
                   const Vector& graph_weights, double centers, int workers) {
  double mean = 0;
  double largest = 0;
  double values = 0;
  for (Index k = 0; k < std::ssize(graphs); ++k) {
    const auto nodes = static_cast<double>(graphs[k].size());
    mean += graph_weights[k] * nodes;
    largest = std::max(largest, nodes);
    values += nodes * nodes;
  }
  const Index resolved = size.value_or(std::lround(mean));
  require(resolved >= 1, "size must be at least 1, not ", resolved);
  const auto nodes = static_cast<double>(resolved);
  values += (centers + 4 * workers) * nodes * nodes +
            workers * (3.5 * nodes * largest + 2 * std::pow(std::max(nodes, largest), 2));
  require_memory(values * sizeof(double),
                 concatenate("averaging graphs into ", resolved, " nodes"));
  return resolved;
}

}  // namespace gromov
