#include "gradients/edge_gradients.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/memory.h"
#include "graph/edge_data.h"
#include "problem/edge_term.h"

namespace gromov {
namespace {

/// For each node of one graph, the nodes of the other that it sends mass to.
using Partners = std::vector<std::vector<std::pair<int, double>>>;

/// The part of the term that the edges of `own` take part in, and its gradient by their features.
/// A pair of two edges counts half here and half from the other graph.
double add_side(const Graph& own, const Graph& other, const Partners& partners, Matrix& by) {
  const AttributedEdges& edges = own.edge_data();
  const AttributedEdges& others = other.edge_data();
  by.setZero(edges.data.features.rows(), edges.data.features.cols());
  double value = 0;
  for_each_arc(edges, [&](int source, int target, Index row) {
    checkpoint();
    for (const auto& [j, first_mass] : partners[source]) {
      for (const auto& [l, second_mass] : partners[target]) {
        const double mass = first_mass * second_mass;
        const Index met = row_between(others, j, l);
        value += (met == kNoEdge ? mass : mass / 2) * edge_cost(edges.data, row, others.data, met);
        if (by.size() == 0) continue;
        by.row(row) += 2 * mass * edges.data.features.row(row);
        if (met != kNoEdge) by.row(row) -= 2 * mass * others.data.features.row(met);
      }
    }
  });
  return value;
}

PreparedEdges in_given_order(const Graph& graph, std::span<const double> weights) {
  std::vector<int> nodes(graph.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return prepare_edges(edge_kinds(graph, nodes), weights);
}

Grid gradient_by_plan(const Graph& g, const Graph& h, const Plan& plan) {
  const auto size = static_cast<double>(std::max(g.size(), h.size()));
  require_memory(3 * size * size * sizeof(double), "comparing the edge data");
  const std::span a(g.weights().data(), g.size());
  const std::span b(h.weights().data(), h.size());
  const std::array edges{in_given_order(g, a), in_given_order(h, b)};
  EdgeTerm term;
  term.assign({&edges[0], a}, {&edges[1], b}, 1);
  Grid gradient;
  gradient.assign_zeros(static_cast<int>(g.size()), static_cast<int>(h.size()));
  term.add_gradient(plan, /*with_norms=*/true, gradient);
  return gradient;
}

}  // namespace

EdgeGradients edge_gradients(const Graph& g, const Graph& h, const Plan& plan) {
  Partners of_g(g.size());
  Partners of_h(h.size());
  for (const auto& [i, j, mass] : plan) {
    of_g[i].emplace_back(j, mass);
    of_h[j].emplace_back(i, mass);
  }
  EdgeGradients result;
  result.value = add_side(g, h, of_g, result.by_g) + add_side(h, g, of_h, result.by_h);
  return result;
}

Vector edge_term_by_plan(const Graph& g, const Graph& h, const Plan& plan, const Plan& places) {
  const Grid gradient = gradient_by_plan(g, h, plan);
  Vector values(std::ssize(places));
  std::ranges::transform(places, values.begin(),
                         [&](const PlanEntry& at) { return gradient[at.row][at.column]; });
  return values;
}

Matrix edge_term_by_plan(const Graph& g, const Graph& h, const Plan& plan) {
  const Grid gradient = gradient_by_plan(g, h, plan);
  Matrix values(g.size(), h.size());
  for (int i = 0; i < gradient.rows(); ++i) std::copy_n(gradient[i], h.size(), &values(i, 0));
  return values;
}

}  // namespace gromov
