#include "gromov/multiscale.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.h"
#include "base/memory.h"
#include "base/power.h"
#include "multiscale/bisection.h"
#include "multiscale/coarsen.h"
#include "multiscale/plan_cost.h"
#include "multiscale/polish.h"
#include "multiscale/renumber.h"
#include "multiscale/sampling.h"
#include "solve/search_options.h"
#include "transport/plans.h"

namespace gromov {
namespace {

struct Budget {
  int parts;
  int anchors;
  int rounds;
  Effort coarse_effort;
};

/// The refinement ends with a round that lowers the anchored cost by less than this share.
constexpr double kLeastGain = 0.01;
/// Isolating strays is given up once its plan costs this many times the other.
constexpr double kHopelessRatio = 1.25;

/// The refinement cannot undo a wrong coarse match, so even `fast` takes several starts for it.
Budget budget_for(Effort effort) {
  if (effort == Effort::fast) return {128, 32, 4, Effort::balanced};
  return effort == Effort::balanced ? Budget{400, 64, 4, effort} : Budget{800, 128, 12, effort};
}

void require_distances(const Graph& graph, const char* name) {
  const auto& source = graph.data().source;
  require(!std::holds_alternative<Matrix>(source),
          "the multiscale method needs graphs given by points or edges, but ",
          describe(graph, name), " is given by its structure matrix");
  const auto* list = std::get_if<EdgeList>(&source);
  require(list == nullptr || list->options.structure == EdgeStructure::shortest_path,
          "the multiscale method needs distances, but ", describe(graph, name),
          " has the structure 'adjacency'; use 'shortest_path'");
}

void require_memory_to_refine(const Graph& g, const Graph& h, const Budget& budget) {
  double bytes = 0;
  for (const Graph* graph : {&g, &h}) {
    const auto* cloud = std::get_if<PointCloud>(&graph->data().source);
    const auto* list = std::get_if<EdgeList>(&graph->data().source);
    const Index values =
        (cloud ? 2 * cloud->points.cols() : 0) + graph->features().cols() + graph->labels().cols();
    const Index per_node = 400 + 8 * budget.anchors + 12 * values;
    bytes += static_cast<double>(graph->size() * per_node + (list ? 64 * list->edges.size() : 0));
  }
  require_memory(bytes, concatenate("the multiscale method on graphs of ", g.size(), " and ",
                                    h.size(), " nodes"));
}

/// Sorts by position and adds up the entries that share one.
void merge_entries(Plan& plan) {
  sort_by_position(plan);
  Plan merged;
  for (const PlanEntry& entry : plan) {
    if (!merged.empty() && merged.back().row == entry.row && merged.back().column == entry.column) {
      merged.back().mass += entry.mass;
    } else {
      merged.push_back(entry);
    }
  }
  plan = std::move(merged);
}

double typical_distance(const Graph& g, const Graph& h) {
  const double mean = (g.structure().mean() + h.structure().mean()) / 2;
  return mean > 0 ? mean : 1;
}

/// Conditional gradient steps on all nodes, from the plan between the representatives.
void refine(FgwResult& result, AnchoredCost& cost, const Budget& budget, int max_iterations,
            Random& random) {
  const auto polished = [&](const Plan& plan) {
    return polish(polish(plan, 0, cost, random), 1, cost, random);
  };
  bool may_be_copies = true;
  for (int round = 0; round < budget.rounds; ++round) {
    if (round == max_iterations) {
      result.converged = false;
      return;
    }
    ++result.iterations;
    cost.set_anchors(sample_evenly(result.plan, budget.anchors, random));
    const double before = cost.of(result.plan);
    Plan plan = match_by_bisection(cost, Strays::absorbed, random);
    // The first plan covers only the representatives, so it cannot be kept.
    if (round == 0 || cost.of(plan) < before) result.plan = std::move(plan);
    result.plan = polished(result.plan);
    if (round == 0) continue;
    double after = cost.of(result.plan);
    if (may_be_copies) {
      plan = polished(match_by_bisection(cost, Strays::isolated, random));
      const double isolated = cost.of(plan);
      may_be_copies = isolated < kHopelessRatio * after;
      if (isolated < after) result.plan = std::move(plan);
      after = std::min(after, isolated);
    }
    if (after >= (1 - kLeastGain) * before) break;
  }
}

MultiscaleResult solve(const Graph& g, const Graph& h, FgwOptions options,
                       const Objective& objective, Budget budget) {
  DistanceRows in_g(g);
  DistanceRows in_h(h);
  Random random(options.seed);
  const CoarseGraph coarse_g = coarsen(in_g, objective, budget.parts, random);
  const CoarseGraph coarse_h = coarsen(in_h, objective, budget.parts, random);
  options.effort = budget.coarse_effort;
  FgwResult result = fused_gromov_wasserstein(coarse_g.graph, coarse_h.graph, options);
  for (PlanEntry& entry : result.plan) {
    entry.row = coarse_g.representatives[entry.row];
    entry.column = coarse_h.representatives[entry.column];
  }

  if (objective.alpha == 0) budget.anchors = 0;
  AnchoredCost cost(in_g, in_h, objective, budget.anchors,
                    typical_distance(coarse_g.graph, coarse_h.graph));
  refine(result, cost, budget, options.max_iterations, random);
  merge_entries(result.plan);

  const Estimate estimate = plan_cost(result.plan, in_g, in_h, objective, random);
  require(std::isfinite(estimate.value), "the cost overflows; scale the graphs down");
  result.cost = estimate.value;
  result.distance = root(estimate.value, objective.structure.q);
  return {std::move(result), estimate.standard_error};
}

MultiscaleResult identity(const Graph& graph) {
  MultiscaleResult result;
  for (int node = 0; node < graph.size(); ++node) {
    if (graph.weights()[node] > 0) result.plan.push_back({node, node, graph.weights()[node]});
  }
  return result;
}

}  // namespace

MultiscaleResult multiscale_fused_gromov_wasserstein(const Graph& g, const Graph& h,
                                                     const FgwOptions& options) {
  refuse_variants(options, "the multiscale method");
  const Objective objective = resolve_objective(options, g, h);
  const Budget budget = budget_for(resolve_search(options).effort);
  require_distances(g, "g");
  require_distances(h, "h");
  if (std::max(g.size(), h.size()) <= budget.parts) {
    return {fused_gromov_wasserstein(g, h, options)};
  }
  require_memory_to_refine(g, h, budget);

  RenumberedGraph rows = renumber(g, objective.node.kind);
  RenumberedGraph columns = renumber(h, objective.node.kind);
  const bool swapped = columns.fingerprint < rows.fingerprint;
  if (swapped) std::swap(rows, columns);
  MultiscaleResult result = rows.fingerprint == columns.fingerprint
                                ? identity(rows.graph)
                                : solve(rows.graph, columns.graph, options, objective, budget);
  for (PlanEntry& entry : result.plan) {
    entry.row = rows.original[entry.row];
    entry.column = columns.original[entry.column];
  }
  if (swapped) transpose(result.plan);
  sort_by_position(result.plan);
  return result;
}

}  // namespace gromov
