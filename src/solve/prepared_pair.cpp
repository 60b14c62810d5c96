#include "solve/prepared_pair.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/random.h"
#include "problem/edge_checks.h"
#include "problem/prepared_edges.h"
#include "solve/pair_order.h"

namespace gromov {
namespace {

Fingerprint weighted_colour(std::uint64_t colour, double weight) {
  return {extend_hash(colour, coarse_key(weight)), extend_hash(colour, exact_key(weight))};
}

/// A given cost ties the nodes of one graph to those of the other, so both are ordered as one graph
/// whose matrix is [[C, M], [M^T, C']].
void order_jointly(const Graph& g, const Graph& h, const Matrix& cost, Summaries summaries,
                   PreparedPair& pair) {
  const Graph* graphs[] = {&g, &h};
  const Matrix structures[] = {g.structure(), h.structure()};
  const std::vector<int> nodes[] = {weighted_nodes(g), weighted_nodes(h)};
  const Index n = std::ssize(nodes[0]);
  const Index m = std::ssize(nodes[1]);
  Matrix joint(n + m, n + m);
  joint << structures[0](nodes[0], nodes[0]), cost(nodes[0], nodes[1]),
      cost(nodes[0], nodes[1]).transpose(), structures[1](nodes[1], nodes[1]);
  for (const int side : {0, 1}) {
    if (!has_edge_term(pair.objective, *graphs[side])) continue;
    mark_edges(edge_kinds(*graphs[side], nodes[side]), joint, side * static_cast<int>(n));
  }

  const auto order_with_rows = [&](int row_side) {
    std::vector<Fingerprint> node_data;
    for (const int side : {0, 1}) {
      for (const int node : nodes[side]) {
        node_data.push_back(weighted_colour(side ^ row_side, graphs[side]->weights()[node]));
      }
    }
    return canonical_order(view_of(joint), node_data);
  };
  const bool may_swap = pair.objective.is_symmetric();
  pair.swapped = may_swap && m < n;
  CanonicalOrder order = order_with_rows(pair.swapped ? 1 : 0);
  if (may_swap && n == m) {
    CanonicalOrder reversed = order_with_rows(1);
    pair.swapped = reversed.fingerprint < order.fingerprint;
    if (pair.swapped) order = std::move(reversed);
  }
  joint = Matrix();

  std::vector<int> ordered[2];
  for (const int node : order.nodes) {
    ordered[node < n ? 0 : 1].push_back(node < n ? nodes[0][node] : nodes[1][node - n]);
  }
  pair.rows = prepare_in_order(g, pair.objective, summaries, structures[0], ordered[0]);
  pair.columns = prepare_in_order(h, pair.objective, summaries, structures[1], ordered[1]);
  pair.given_cost = cost(pair.rows.original, pair.columns.original);
  if (pair.swapped) pair.given_cost.transposeInPlace();
}

CanonicalOrder order_with(const PreparedGraph& graph, std::span<const Fingerprint> node_data) {
  if (!graph.edges) return canonical_order(graph.structure.view(), node_data);
  Matrix marked(graph.size(), graph.size());
  for (int i = 0; i < graph.size(); ++i)
    std::copy_n(graph.structure[i], graph.size(), &marked(i, 0));
  mark_edges(graph.edges->kinds, marked);
  return canonical_order(view_of(marked), node_data);
}

/// Reads a zero cost as "the same label", and compares the graphs' canonical forms under those.
Plan find_isomorphism(const PreparedGraph& g, const PreparedGraph& h, const Matrix& cost) {
  const int size = g.size();
  if (size != h.size()) return {};
  const double zero = 1e-12 * cost.maxCoeff();
  const auto first_zero = [&](const auto& line) {
    return std::find_if(line.begin(), line.end(), [&](double value) { return value <= zero; }) -
           line.begin();
  };
  std::vector<Fingerprint> row_data;
  std::vector<Fingerprint> column_data;
  for (int k = 0; k < size; ++k) {
    const Index row = first_zero(cost.col(k));
    if (row == size) return {};
    row_data.push_back(weighted_colour(first_zero(cost.row(k)), g.weights[k]));
    column_data.push_back(weighted_colour(first_zero(cost.row(row)), h.weights[k]));
  }
  const CanonicalOrder rows = order_with(g, row_data);
  const CanonicalOrder columns = order_with(h, column_data);
  Plan plan;
  for (int k = 0; k < size && rows.fingerprint.coarse == columns.fingerprint.coarse; ++k) {
    plan.push_back({rows.nodes[k], columns.nodes[k], g.weights[rows.nodes[k]]});
  }
  return plan;
}

}  // namespace

PreparedPair prepare_pair(const Graph& g, const Graph& h, const Objective& objective,
                          const Matrix& feature_cost, Summaries summaries, Threads threads) {
  PreparedPair pair;
  pair.objective = objective;
  require_memory_to_solve({&g, 1}, {&h, 1}, pair.objective, 1);
  if (pair.objective.node.kind == NodeCost::given) {
    order_jointly(g, h, feature_cost, summaries, pair);
  } else {
    const double entries = std::pow(std::min(g.size(), h.size()), 2);
    threads.worth(40 * entries).for_each(2, [&](int side, int) {
      (side == 0 ? pair.rows : pair.columns) =
          prepare(side == 0 ? g : h, pair.objective, summaries);
    });
    pair.swapped = pair.objective.is_symmetric() && !goes_first(pair.rows, pair.columns);
  }
  if (pair.swapped) std::swap(pair.rows, pair.columns);
  return pair;
}

Solution solve_pair(const PreparedPair& pair, const SearchOptions& search, Threads threads,
                    const Plan& init) {
  const auto& [objective, rows, columns, swapped, given_cost] = pair;
  if (objective.node.kind != NodeCost::given)
    return Solver(threads).solve(rows, columns, objective, search, init);
  Plan start = init;
  if (init.empty() && objective.is_exact()) {
    start = find_isomorphism(rows, columns, given_cost);
    for (PlanEntry& entry : start) entry.mass *= objective.marginals.mass;
  }
  return Solver(threads).solve_in_order(rows, columns, objective, search, start,
                                        view_of(given_cost));
}

}  // namespace gromov
