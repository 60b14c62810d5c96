#include "multiscale/solve.h"
#include "multiscale/known_pairs.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "base/checks.h"
#include "multiscale/anchored.h"
#include "multiscale/plan_cost.h"
#include "multiscale/unbalanced.h"
#include "transport/faint_nodes.h"
#include "transport/plans.h"

namespace gromov::multiscale {
namespace {

/// Whole masses up to this total survive a solve in double precision.
constexpr double kLargestTotal = 0x1p42;
/// A partial plan counts at least half this many units, so that its mass is nearly a whole number.
constexpr double kPartialTotal = 0x1p32;

/// Equal weights become whole numbers, which no rounding can split.
Masses masses_of(const DistancePair& graphs, const Request& request) {
  Masses masses;
  std::array<Index, 2> counts{};
  bool are_equal = true;
  for (const int side : {0, 1}) {
    const Vector& weights = graphs[side].graph().weights();
    masses.of_nodes[side].assign(weights.begin(), weights.end());
    counts[side] = (weights.array() > 0).count();
    are_equal &= (weights.array() == weights.maxCoeff()).count() == counts[side];
  }
  const Variant& variant = request.variant;
  const bool is_penalised = std::isfinite(std::ranges::min(variant.marginal_penalty));
  auto total = static_cast<double>(std::lcm(counts[0], counts[1]));
  while (variant.mass < 1 && 2 * total <= kPartialTotal) total *= 2;
  masses.is_integral =
      request.is_matching || (are_equal && !is_penalised && total <= kLargestTotal);
  if (!masses.is_integral) {
    masses.unmatched.fill(1 - variant.mass);
    return masses;
  }
  for (const int side : {0, 1}) {
    const double each = request.is_matching ? 1 : total / static_cast<double>(counts[side]);
    for (double& mass : masses.of_nodes[side]) mass = mass > 0 ? each : 0;
    masses.unmatched[side] = request.is_matching
                                 ? static_cast<double>(counts[side] - std::ranges::min(counts))
                                 : total - std::ceil(variant.mass * total);
  }
  return masses;
}

/// The plan between the nodes: sorted, with each position once, and with this mass.
Plan between_nodes(Plan plan, const Hierarchy& hierarchy, double mass) {
  std::erase_if(plan, std::not_fn(is_match));
  for (PlanEntry& entry : plan) {
    entry.row = hierarchy.nodes[0][entry.row];
    entry.column = hierarchy.nodes[1][entry.column];
  }
  checkpoint();
  Plan merged = merged_by_position(std::move(plan));
  const Level& top = hierarchy.levels.front();
  const double total = top.is_integral ? top.sides[0].masses[0] - top.unmatched[0] : mass;
  for (PlanEntry& entry : merged) entry.mass /= total / mass;
  return merged;
}

}  // namespace

MultiscaleResult solve(const RenumberedGraph& rows, const RenumberedGraph& columns,
                       const Request& request) {
  const auto& [objective, variant, options, threads, is_matching, landmarks] = request;
  const Budget budget = budget_for(options.effort);
  Random random(options.seed);
  DistancePair distances{DistanceRows(rows, threads), DistanceRows(columns, threads)};
  const Masses masses = masses_of(distances, request);
  std::ptrdiff_t size = 0;
  for (const auto& side : masses.of_nodes)
    size = std::max(size, std::ssize(side) - std::ranges::count(side, 0.0));
  const std::vector<int> sizes = level_sizes(kCoarsestParts, static_cast<int>(size));
  const Index nodes = rows.graph.size() + columns.graph.size();
  Progress progress((kModelWork + 3) * nodes + Search::work(sizes));

  auto [model, points] =
      build_model(distances, objective, variant, budget, random, threads, progress);
  steer_by_pairs(model, points, distances, landmarks);
  const Hierarchy hierarchy =
      build_hierarchy(model, std::move(points), masses, sizes, random.bits(), threads);
  progress.advance(nodes);
  Search search(model, budget, options, threads);
  Candidate best = search.run(hierarchy.levels, random, progress);
  if (objective.alpha > 0 && best.converged) {
    refine_by_anchors(best, hierarchy, model, distances, objective.structure.q, budget, random,
                      threads);
  }
  progress.advance(nodes);

  MultiscaleResult result;
  result.plan = between_nodes(best.plan, hierarchy, variant.mass);
  pin_pairs(result.plan, landmarks, is_matching);
  const auto [node, structure] = plan_cost(result.plan, distances, objective, random, threads);
  const MassProblem terms{structure.value, node, variant.marginal_penalty,
                          divergences_of(best.plan, hierarchy.levels.back(), model)};
  const double mass = terms.paying_mass();
  for (PlanEntry& entry : result.plan) entry.mass *= mass;
  if (mass == 0) result.plan.clear();
  if (model.is_penalised()) {
    const auto& [a, b] = masses.of_nodes;
    drop_faint_nodes(result.plan, a, b, std::isfinite(terms.cost_at(0)));
  }
  result.cost = terms.cost_at(mass);
  require(std::isfinite(result.cost), "the cost overflows; scale the graphs down");
  result.distance = root(result.cost, objective.structure.q);
  if (structure.standard_error && mass > 0)
    result.standard_error = mass * mass * *structure.standard_error;
  result.converged = best.converged;
  result.iterations = search.iterations();
  progress.advance(nodes);
  return result;
}

}  // namespace gromov::multiscale
