#include "gromov/multiscale.h"

#include <algorithm>
#include <utility>

#include "base/checks.h"
#include "base/memory.h"
#include "multiscale/budget.h"
#include "multiscale/distance_rows.h"
#include "multiscale/solve.h"
#include "problem/edge_checks.h"
#include "solve/constraints/forbidden_pairs.h"
#include "transport/plans.h"

namespace gromov {
namespace multiscale {
namespace {

void require_distances(const Graph& graph, const char* name) {
  const auto* list = std::get_if<EdgeList>(&graph.data().source);
  require(list == nullptr || list->options.structure == EdgeStructure::shortest_path,
          "the multiscale method needs distances, but ", describe(graph, name),
          " has the structure 'adjacency'; use 'shortest_path'");
}

void require_memory_to_solve(const Graph& g, const Graph& h, const Request& request) {
  const Budget budget = budget_for(request.search.effort);
  double bytes = 0;
  for (const Graph* graph : {&g, &h}) {
    const auto* cloud = std::get_if<PointList>(&graph->data().source);
    const auto* list = std::get_if<EdgeList>(&graph->data().source);
    const Index values =
        (cloud ? cloud->points.cols() : 0) + 2 * request.objective.node.columns(*graph);
    const Index per_node = 400 + 4 * budget.landmarks + 10 * values;
    const Index per_edge = 32 + 32 * std::min(request.threads.count(), kRowBatch);
    bytes +=
        static_cast<double>(graph->size() * per_node + (list ? per_edge * list->edges.size() : 0));
  }
  require_memory(bytes, concatenate("the multiscale method on graphs of ", g.size(), " and ",
                                    h.size(), " nodes"));
}

Request checked_request(const Graph& g, const Graph& h, const FgwOptions& options, int n_jobs,
                        std::span<const Landmark> landmarks) {
  const Variant& variant = options.variant;
  require(!variant.semirelaxed && variant.loss == Loss::power && variant.regularization == 0,
          "the multiscale method takes none of semirelaxed, loss and regularization");
  require(landmarks.empty() || variant == Variant{},
          "the multiscale method takes no landmarks together with mass or marginal_penalty");
  check_landmarks(g, h, landmarks);
  Request request{resolve_objective(options, g, h), variant, resolve_search(options),
                  Threads::up_to(n_jobs)};
  request.landmarks.assign(landmarks.begin(), landmarks.end());
  require(
      !has_edge_term(request.objective, g) && !has_edge_term(request.objective, h),
      "the multiscale method cannot compare edge labels or edge features; beta=0 leaves them out");
  require_distances(g, "g");
  require_distances(h, "h");
  return request;
}

bool is_small(const Graph& g, const Graph& h, const FgwOptions& options) {
  return std::max(g.size(), h.size()) <= budget_for(options.effort).dense_nodes;
}

MultiscaleResult identity(const Graph& graph, double mass) {
  MultiscaleResult result;
  result.optimal = true;
  for (int node = 0; node < graph.size(); ++node) {
    if (graph.weights()[node] > 0)
      result.plan.push_back({node, node, mass * graph.weights()[node]});
  }
  return result;
}

/// From the caller's numbering to that of `rows` and `columns`, sorted and each once.
void renumber_landmarks(std::vector<Landmark>& landmarks, const RenumberedGraph& rows,
                        const RenumberedGraph& columns, bool swapped) {
  const auto position = [](const RenumberedGraph& graph, int node) {
    return static_cast<int>(std::ranges::find(graph.original, node) - graph.original.begin());
  };
  for (auto& [row, column] : landmarks) {
    checkpoint();
    if (swapped) std::swap(row, column);
    row = position(rows, row);
    column = position(columns, column);
  }
  std::ranges::sort(landmarks, {}, &Landmark::row);
  const auto have_one_row = [](Landmark a, Landmark b) { return a.row == b.row; };
  landmarks.erase(std::unique(landmarks.begin(), landmarks.end(), have_one_row), landmarks.end());
}

/// In an order of the graphs and of their nodes that the caller's does not affect.
MultiscaleResult solve_in_own_order(const Graph& g, const Graph& h, Request request) {
  require_memory_to_solve(g, h, request);
  std::array<RenumberedGraph, 2> renumbered{{{g, g, {}}, {h, h, {}}}};
  request.threads.worth(1000.0 * static_cast<double>(g.size())).for_each(2, [&](int side, int) {
    renumbered[side] = renumber(side == 0 ? g : h, request.objective.node.kind);
  });
  const bool swapped = request.objective.node.is_symmetric() &&
                       renumbered[1].fingerprint < renumbered[0].fingerprint;
  const RenumberedGraph& rows = renumbered[swapped ? 1 : 0];
  const RenumberedGraph& columns = renumbered[swapped ? 0 : 1];
  if (swapped) std::ranges::reverse(request.variant.marginal_penalty);
  renumber_landmarks(request.landmarks, rows, columns, swapped);
  const auto is_fixed = [](Landmark pair) { return pair.row == pair.column; };
  MultiscaleResult result =
      rows.fingerprint == columns.fingerprint && std::ranges::all_of(request.landmarks, is_fixed)
          ? identity(rows.graph, request.variant.mass)
          : solve(rows, columns, request);
  for (PlanEntry& entry : result.plan) {
    entry.row = rows.original[entry.row];
    entry.column = columns.original[entry.column];
  }
  if (swapped) transpose(result.plan);
  sort_by_position(result.plan);
  return result;
}

}  // namespace
}  // namespace multiscale

MultiscaleResult multiscale_fused_gromov_wasserstein(const Graph& g, const Graph& h,
                                                     const FgwOptions& options, int n_jobs,
                                                     std::span<const Landmark> landmarks) {
  const multiscale::Request request = multiscale::checked_request(g, h, options, n_jobs, landmarks);
  if (multiscale::is_small(g, h, options))
    return {fused_gromov_wasserstein(g, h, options, {.landmarks = request.landmarks}, n_jobs)};
  return multiscale::solve_in_own_order(g, h, request);
}

MultiscaleMatchResult multiscale_match(const Graph& g, const Graph& h, const FgwOptions& options,
                                       int n_jobs, std::span<const Landmark> landmarks) {
  refuse_variants(options, "match");
  multiscale::Request request = multiscale::checked_request(g, h, options, n_jobs, landmarks);
  if (multiscale::is_small(g, h, options)) return {match(g, h, options, {}, n_jobs, landmarks)};
  request.is_matching = true;
  const MultiscaleResult solved = multiscale::solve_in_own_order(g, h, request);
  MultiscaleMatchResult result{std::vector<int>(g.size(), -1), solved.cost, solved.distance,
                               solved.optimal, solved.standard_error};
  for (const PlanEntry& entry : solved.plan) result.partners[entry.row] = entry.column;
  return result;
}

}  // namespace gromov
