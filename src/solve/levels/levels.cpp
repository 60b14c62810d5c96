#include "solve/levels/levels.h"

#include <algorithm>
#include <cmath>

#include "base/checks.h"
#include "base/memory.h"
#include "problem/edge_checks.h"
#include "solve/levels/anchored.h"
#include "solve/levels/soften.h"
#include "solve/levels/unbalanced.h"
#include "transport/faint_nodes.h"
#include "transport/plans.h"

namespace gromov::multiscale {
namespace {

/// Sorted, and with the masses at each position summed.
void merge_by_position(Plan& plan) {
  checkpoint();
  sort_by_position(plan);
  std::size_t count = 0;
  for (const PlanEntry& entry : plan) {
    if (count > 0 && plan[count - 1].row == entry.row && plan[count - 1].column == entry.column) {
      plan[count - 1].mass += entry.mass;
    } else {
      plan[count++] = entry;
    }
  }
  plan.resize(count);
}

/// Leaves in the result the plan between the nodes, in the unit of the masses.
void search_levels(const OrderedPair& graphs, const Masses& masses, const Request& request,
                   Random& random, Progress& progress, FgwResult& result) {
  const auto& [objective, options, threads, landmarks] = request;
  const Budget budget = budget_for(options.effort);
  const std::vector<int> sizes = level_sizes(kCoarsestParts, masses.nodes_left);
  const Index nodes = graphs[0]->size() + graphs[1]->size();

  auto [model, points] = build_model(graphs, objective, budget, random, threads, progress);
  steer_by_landmarks(model, points, graphs, landmarks);
  Hierarchy hierarchy =
      build_hierarchy(model, std::move(points), masses, sizes, random.bits(), threads);
  progress.advance(nodes);

  Search search(model, budget, options, threads);
  Candidate best = search.run(hierarchy.levels, random, progress);
  // Edges would hold a rough plan in place, so they count only once it has settled.
  Level& finest = hierarchy.levels.back();
  finest.sparse_terms =
      sparse_terms(measured(graphs), objective, model.sparse_weight, hierarchy.nodes);
  if (!finest.sparse_terms.empty()) {
    best = search.descend(std::move(best.plan), finest, random, threads, progress, 0);
  }
  if (objective.alpha > 0 && best.converged && !model.has_free_columns) {
    refine_by_anchors(best, hierarchy, model, smoothed(graphs), objective.structure.q, budget,
                      random, threads);
  }
  std::erase_if(best.plan, [](const PlanEntry& entry) { return !is_match(entry); });
  result.iterations = search.iterations();
  result.trace = search.trace().starts;
  if (model.regularization > 0) {
    result.iterations += soften(best, finest, model, options, random, threads);
  }
  progress.advance(nodes);

  result.converged = best.converged;
  result.plan = std::move(best.plan);
  for (auto& [row, column, mass] : result.plan) {
    row = hierarchy.nodes[0][row];
    column = hierarchy.nodes[1][column];
  }
}

FgwResult solve_in_order(const OrderedPair& graphs, const Request& request) {
  const Objective& objective = request.objective;
  const Masses masses({&graphs[0]->weights, &graphs[1]->weights}, objective.marginals,
                      request.landmarks);
  Random random(request.search.seed);
  const Index nodes = graphs[0]->size() + graphs[1]->size();
  Progress progress((kModelWork + 3) * nodes +
                    Search::work(level_sizes(kCoarsestParts, masses.nodes_left)));
  FgwResult result;
  Plan& plan = result.plan;
  if (masses.nodes_left > 0) search_levels(graphs, masses, request, random, progress, result);
  plan.insert(plan.end(), masses.pinned.begin(), masses.pinned.end());
  merge_by_position(plan);
  for (PlanEntry& entry : plan) entry.mass /= masses.matched / objective.marginals.mass;

  const PlanCost cost = plan_cost(plan, measured(graphs), objective, random, request.threads);
  const std::span<const double> a(graphs[0]->weights.data(), graphs[0]->size());
  const std::span<const double> b(graphs[1]->weights.data(), graphs[1]->size());
  const std::array penalties = penalties_of(objective.marginals);
  const MassProblem terms{cost.structure, cost.node, penalties,
                          divergences_of(plan, {a, b}, penalties)};
  const double mass = terms.paying_mass();
  for (PlanEntry& entry : plan) entry.mass *= mass;
  if (mass == 0) plan.clear();
  if (objective.marginals.kind == Marginals::Kind::penalised) {
    drop_faint_nodes(plan, a, b, std::isfinite(terms.cost_at(0)));
  }
  result.cost = terms.cost_at(mass);
  require(std::isfinite(result.cost), "the cost overflows; scale the graphs down");
  result.distance = root(result.cost, objective.structure.q);
  if (cost.standard_error && mass > 0) result.standard_error = mass * mass * *cost.standard_error;
  progress.advance(nodes);
  return result;
}

FgwResult identity(const OrderedGraph& graph, double mass) {
  FgwResult result{.optimal = true};
  for (int node = 0; node < graph.size(); ++node) {
    if (graph.weights[node] > 0) result.plan.push_back({node, node, mass * graph.weights[node]});
  }
  return result;
}

}  // namespace

OrderedGraph ordered_for(const Graph& graph, const Objective& objective, Threads threads) {
  const NodeTerm& term = objective.node;
  return {graph,
          {term.compares_features(), term.kind == NodeCost::hamming || term.label_columns > 0,
           has_edge_term(objective, graph)},
          threads};
}

void require_memory_for_levels(const Graph& g, const Graph& h, const Request& request) {
  const Budget budget = budget_for(request.search.effort);
  double bytes = 0;
  for (const Graph* graph : {&g, &h}) {
    const auto* cloud = std::get_if<PointList>(&graph->data().source);
    const auto* list = std::get_if<EdgeList>(&graph->data().source);
    const Index values =
        (cloud ? cloud->points.cols() : 0) + 2 * request.objective.node.columns(*graph);
    const Index soft = request.objective.regularization > 0 ? 40 * kLeastSoftBlock : 0;
    const Index per_node = 400 + 4 * budget.references + 10 * values + soft;
    const Index per_edge = 32 + 32 * std::min(request.threads.count(), kRowBatch);
    bytes +=
        static_cast<double>(graph->size() * per_node + (list ? per_edge * list->edges.size() : 0));
  }
  require_memory(bytes, concatenate("the multiscale method on graphs of ", g.size(), " and ",
                                    h.size(), " nodes"));
}

FgwResult solve(const OrderedGraph& g, const OrderedGraph& h, Request request) {
  Marginals& marginals = request.objective.marginals;
  const bool swapped = request.objective.node.is_symmetric() &&
                       marginals.kind != Marginals::Kind::free_columns &&
                       h.fingerprint < g.fingerprint;
  const OrderedPair graphs{swapped ? &h : &g, swapped ? &g : &h};
  if (swapped) std::ranges::reverse(marginals.penalty);

  std::vector<Landmark>& landmarks = request.landmarks;
  const std::array positions{positions_in(g.original), positions_in(h.original)};
  for (auto& [row, column] : landmarks) {
    row = positions[0][row];
    column = positions[1][column];
    if (swapped) std::swap(row, column);
  }
  std::ranges::sort(landmarks, {}, &Landmark::row);
  const auto have_one_row = [](Landmark a, Landmark b) { return a.row == b.row; };
  landmarks.erase(std::unique(landmarks.begin(), landmarks.end(), have_one_row), landmarks.end());

  const bool are_copies =
      g.fingerprint == h.fingerprint && request.objective.regularization == 0 &&
      std::ranges::all_of(landmarks, [](Landmark pair) { return pair.row == pair.column; });
  FgwResult result = are_copies ? identity(g, marginals.mass) : solve_in_order(graphs, request);
  result.method = Method::multiscale;
  for (PlanEntry& entry : result.plan) {
    entry.row = graphs[0]->original[entry.row];
    entry.column = graphs[1]->original[entry.column];
  }
  if (swapped) transpose(result.plan);
  checkpoint();
  sort_by_position(result.plan);
  return result;
}

}  // namespace gromov::multiscale
