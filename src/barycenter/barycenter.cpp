#include "gromov/barycenter.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <optional>
#include <utility>

#include "barycenter/block_descent.h"
#include "barycenter/resize.h"
#include "base/array_checks.h"
#include "base/cancellation.h"
#include "base/checks.h"
#include "base/parallel.h"
#include "base/random.h"
#include "gw/prepare.h"
#include "transport/plans.h"

namespace gromov {
namespace {

/// The starts at each effort, with those of the efforts below.
int start_count(Effort effort) {
  if (effort == Effort::fast) return 1;
  return effort == Effort::balanced ? 5 : 17;
}

/// Starts are compared at this tolerance, and only the best is finished.
constexpr double kRoughTolerance = 1e-3;

bool has_node_data(const Graph& graph, NodeCost node_cost) {
  if (node_cost == NodeCost::euclidean) return graph.features().size() > 0;
  return node_cost == NodeCost::hamming && graph.labels().size() > 0;
}

Objective checked_objective(std::span<const Graph> graphs, const BarycenterOptions& options) {
  require(!graphs.empty(), "graphs is empty");
  require(options.init || options.fixed == Fixed::none,
          "fixed needs init, the graph to keep it of");
  const auto namer = [&](std::size_t k) {
    return k < graphs.size() ? concatenate("graphs[", k, "]") : "init";
  };
  const Objective objective = resolve_objective(options.fgw, graphs, namer);
  require_updatable(objective, options.fixed);
  require(options.fixed != Fixed::features || objective.node_cost != NodeCost::none,
          "fixed is 'features', but the cost compares no features or labels");
  if (options.init &&
      (options.fixed == Fixed::features || has_node_data(*options.init, objective.node_cost))) {
    FgwOptions same_metric = options.fgw;
    same_metric.feature_metric = objective.node_cost == NodeCost::euclidean
                                     ? FeatureMetric::euclidean
                                     : FeatureMetric::hamming;
    resolve_objective(same_metric, std::vector{graphs[0], *options.init},
                      [&](std::size_t k) { return namer(k * graphs.size()); });
  }
  return objective;
}

/// Of the barycenter's nodes.
Vector node_weights(std::span<const Graph> graphs, const Vector& graph_weights,
                    const BarycenterOptions& options, int workers) {
  std::optional<Index> size = options.size;
  if (options.init) {
    require(size.value_or(options.init->size()) == options.init->size(), "size is ",
            size.value_or(0), ", but init has ", options.init->size(), " nodes");
    size = options.init->size();
  } else if (!size && options.weights.size() > 0) {
    size = options.weights.size();
  }
  const Index nodes =
      resolve_size(size, graphs, graph_weights, start_count(options.fgw.effort), workers);
  if (options.init && options.weights.size() == 0) return options.init->weights();
  return normalised_weights(options.weights, nodes, "weights");
}

/// One for each distinct graph with weight, in an order that the input's order does not affect.
std::vector<Member> weighted_members(std::span<const PreparedGraph> graphs, const Vector& weights) {
  std::map<Fingerprint, Member> distinct;
  for (Index k = 0; k < weights.size(); ++k) {
    if (weights[k] == 0) continue;
    distinct.try_emplace(graphs[k].fingerprint, Member{&graphs[k]}).first->second.weight +=
        weights[k];
  }
  std::vector<Member> members;
  members.reserve(distinct.size());
  for (const auto& entry : distinct) members.push_back(entry.second);
  return members;
}

/// The members in a random order in which the heavy, and those near the size, tend to come first.
std::vector<const PreparedGraph*> draw_starts(std::span<const Member> members, Index size,
                                              std::uint64_t seed) {
  Random random(seed);
  std::vector<std::pair<double, const PreparedGraph*>> arrivals;
  for (const Member& member : members) {
    const auto misfit = static_cast<double>(1 + std::abs(member.graph->size() - size));
    const double delay = -std::log1p(-random.uniform());
    arrivals.emplace_back(delay * misfit / member.weight, member.graph);
  }
  std::ranges::stable_sort(arrivals, {}, [](const auto& arrival) { return arrival.first; });
  std::vector<const PreparedGraph*> starts;
  for (const auto& arrival : arrivals) starts.push_back(arrival.second);
  return starts;
}

/// With only the node data that the cost compares, and a diagonal that an update would keep.
Estimate given_start(const Graph& init, const Vector& weights, const std::vector<Member>& members,
                     NodeCost node_cost, Fixed fixed) {
  NodeData nodes{.weights = weights};
  if (node_cost == NodeCost::euclidean) nodes.features = init.features();
  if (node_cost == NodeCost::hamming) nodes.labels = init.labels();
  Matrix structure = init.structure();
  if (fixed != Fixed::structure && have_zero_diagonals(members)) structure.diagonal().setZero();
  return {Graph(std::move(structure), std::move(nodes)), members};
}

/// Each effort goes on from the result of the one below, so more of it never gives a higher cost.
Estimate best_estimate(const std::vector<Member>& members, const Vector& weights,
                       const Objective& objective, const BarycenterOptions& options,
                       std::span<Solver> solvers) {
  const DescentLimits limits = checked_limits(options.max_rounds, options.tolerance);
  const BlockDescent descent(objective, options.fixed, limits, solvers);
  const auto starts = draw_starts(members, weights.size(), objective.seed);
  const int all_starts =
      options.init ? 1 : std::min<int>(start_count(objective.effort), starts.size() + 1);
  Progress progress(all_starts + 1);

  Estimate best = options.init ? given_start(*options.init, weights, members, objective.node_cost,
                                             options.fixed)
                               : Estimate{resize(*starts[0], weights, objective), members};
  if (objective.node_cost != NodeCost::none && !has_node_data(best.graph, objective.node_cost)) {
    descent.add_node_data(best);
  }
  descent.run(best, Effort::fast);
  progress.advance();

  int used = 1;
  for (const Effort effort : {Effort::balanced, Effort::thorough}) {
    if (effort > objective.effort || best.cost() == 0) break;
    std::vector<Estimate> others(std::min(start_count(effort), all_starts) - used,
                                 {best.graph, members});
    for_each_descent(static_cast<int>(others.size()), solvers, [&](int k, std::span<Solver> team) {
      const BlockDescent rough(objective, Fixed::none,
                               {limits.max_rounds, std::max(limits.tolerance, kRoughTolerance)},
                               team);
      Estimate& other = others[k];
      other.graph = resize(*starts[used + k - 1], weights, objective);
      other.history = {rough.solve_plans(other, Effort::balanced)};
      rough.run(other, effort == Effort::thorough ? Effort::balanced : Effort::fast);
      progress.advance();
    });
    used += static_cast<int>(others.size());
    for (Estimate& other : others) {
      if (other.cost() < best.cost()) best = std::move(other);
    }
    descent.run(best, effort);
  }
  return best;
}

/// In the inputs' numbering. Those without weight are solved only now.
std::vector<Plan> plans_to_inputs(const Estimate& estimate, std::span<const PreparedGraph> graphs,
                                  const BlockDescent& descent, Effort effort) {
  std::map<Fingerprint, Plan> known;
  for (const Member& member : estimate.members) known[member.graph->fingerprint] = member.plan;
  Estimate rest{estimate.graph, {}};
  for (const PreparedGraph& graph : graphs) {
    if (known.try_emplace(graph.fingerprint).second) rest.members.push_back({&graph});
  }
  if (!rest.members.empty()) descent.solve_plans(rest, effort);
  for (const Member& member : rest.members) known[member.graph->fingerprint] = member.plan;

  std::vector<Plan> plans;
  for (const PreparedGraph& graph : graphs) {
    Plan& plan = plans.emplace_back(known[graph.fingerprint]);
    for (PlanEntry& entry : plan) entry.column = graph.original[entry.column];
    sort_by_position(plan);
  }
  return plans;
}

}  // namespace

BarycenterResult barycenter(std::span<const Graph> graphs, const BarycenterOptions& options) {
  const Objective objective = checked_objective(graphs, options);
  const auto count = std::ssize(graphs);
  const Vector graph_weights = normalised_weights(options.graph_weights, count, "graph_weights");
  const int workers = worker_count(options.n_jobs, count * start_count(objective.effort));
  const Vector weights = node_weights(graphs, graph_weights, options, workers);

  std::vector<PreparedGraph> prepared(count);
  parallel_for(count, worker_count(options.n_jobs, count),
               [&](std::int64_t k, int) { prepared[k] = prepare(graphs[k], objective); });
  std::vector<Solver> solvers(workers);
  Estimate best = best_estimate(weighted_members(prepared, graph_weights), weights, objective,
                                options, solvers);

  BarycenterResult result{best.graph, best.cost(), {}, std::move(best.history), best.converged};
  result.plans = plans_to_inputs(
      best, prepared, BlockDescent(objective, options.fixed, {}, solvers), objective.effort);
  return result;
}

}  // namespace gromov
