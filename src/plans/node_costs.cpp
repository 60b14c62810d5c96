#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "base/cancellation.h"
#include "base/random.h"
#include "gradients/edge_gradients.h"
#include "gradients/structure_gradients.h"
#include "gromov/plan_uses.h"
#include "plans/plan_checks.h"
#include "problem/edge_checks.h"
#include "problem/feature_space.h"
#include "problem/plan_cost.h"

namespace gromov {
namespace {

/// From here on, products take less time than the entries one by one.
constexpr Index kManyEntries = 6000;

Vector losses_by_products(const Plan& plan, const Graph& g, const Graph& h,
                          const StructureTerm& term) {
  const Matrix gradient = structure_term_by_plan(g.structure(), h.structure(), plan, term);
  Vector losses(std::ssize(plan));
  std::ranges::transform(plan, losses.begin(), [&](const PlanEntry& entry) {
    return gradient(entry.row, entry.column) / 2;
  });
  return losses;
}

/// For each entry, its node cost.
Vector node_terms(const Plan& plan, const Graph& g, const Graph& h, const NodeTerm& term,
                  const Matrix& feature_cost) {
  const bool is_given = term.kind == NodeCost::given;
  const bool is_dense = !is_given && 64 * std::ssize(plan) > g.size() * h.size();
  const Matrix computed = is_dense ? node_cost_matrix(term, g, h) : Matrix();
  const Matrix& matrix = is_given ? feature_cost : computed;
  Vector costs(std::ssize(plan));
  for (Index e = 0; e < costs.size(); ++e) {
    if (e % 256 == 0) checkpoint();
    const auto [row, column, mass] = plan[e];
    costs[e] = is_given || is_dense ? matrix(row, column) : term.between(g, row, h, column);
  }
  return costs;
}

}  // namespace

NodeCosts node_costs(const Graph& g, const Graph& h, const Plan& plan, const FgwOptions& options,
                     const Matrix& feature_cost) {
  const Objective objective = resolve_objective(options, g, h, without_infinities(feature_cost));
  const Plan entries = checked_entries(plan, g.size(), h.size());
  require(!entries.empty(), "plan is zero everywhere");
  const StructureTerm& term = objective.structure;
  const bool has_few_nodes = std::max(g.size(), h.size()) <= kAffordableRows;
  constexpr double kNoMass = std::numeric_limits<double>::quiet_NaN();
  NodeCosts result{Vector::Constant(g.size(), kNoMass), Vector::Constant(h.size(), kNoMass)};
  Objective of_entries = objective;
  if (has_few_nodes) of_entries.beta = 0;
  Vector losses;
  if (objective.alpha > 0 && std::ssize(entries) > kManyEntries && has_few_nodes &&
      term.is_factored()) {
    losses = losses_by_products(entries, g, h, term);
  } else {
    const std::array geometries{geometry_of(g), geometry_of(h)};
    Random random(options.seed);
    PlanLosses found = plan_losses(entries, {{&g, &h}, {geometries[0].get(), geometries[1].get()}},
                                   of_entries, random, {});
    losses = std::move(found.of_entries);
    result.estimated = found.is_estimated;
  }
  if (has_few_nodes && (has_edge_term(objective, g) || has_edge_term(objective, h))) {
    losses += objective.beta / 2 * edge_term_by_plan(g, h, entries, entries);
  }
  require(losses.allFinite(), "the structure cost is not finite: the structures overflow, or are ",
          "negative under the loss 'kl'");
  const Vector costs =
      (1 - objective.alpha) * node_terms(entries, g, h, objective.node, feature_cost) +
      objective.alpha * losses;
  for (Index e = 0; e < costs.size(); ++e) {
    const auto [row, column, mass] = entries[e];
    for (double* share : {&result.g[row], &result.h[column]}) {
      *share = (std::isnan(*share) ? 0 : *share) + mass * std::max(costs[e], 0.0);
    }
  }
  return result;
}

}  // namespace gromov
