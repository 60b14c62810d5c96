#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <vector>

#include "base/cancellation.h"
#include "base/random.h"
#include "gradients/edge_gradients.h"
#include "gradients/structure_gradients.h"
#include "gromov/plan_uses.h"
#include "multiscale/distance_rows.h"
#include "plans/plan_checks.h"
#include "problem/edge_checks.h"
#include "problem/feature_space.h"
#include "problem/objective.h"

namespace gromov {
namespace {

/// Up to here, every entry of a plan is held against every other.
constexpr Index kAffordableEntries = 6000;
/// Up to here, a factored loss takes matrix products, whatever the number of entries.
constexpr Index kAffordableNodes = multiscale::kAffordableRows;
constexpr int kDraws = 256;

/// A random entry from each of kDraws stretches of equal mass, with the mass of its stretch.
Plan drawn_from(const Plan& plan, std::uint64_t seed) {
  double stretch = 0;
  for (const PlanEntry& entry : plan) stretch += entry.mass / kDraws;
  Random random(seed);
  Plan drawn;
  auto entry = plan.begin();
  double passed = entry->mass;
  for (int k = 0; k < kDraws; ++k) {
    const double place = (k + random.uniform()) * stretch;
    while (passed < place && entry + 1 != plan.end()) passed += (++entry)->mass;
    drawn.push_back({entry->row, entry->column, stretch});
  }
  return drawn;
}

/// As the source of rows that DistanceRows takes, which knows edges only by their paths.
multiscale::RenumberedGraph in_own_order(const Graph& graph) {
  const auto* list = std::get_if<EdgeList>(&graph.data().source);
  const bool is_adjacency = list != nullptr && list->options.structure == EdgeStructure::adjacency;
  const Graph source = is_adjacency ? Graph(graph.structure()) : graph;
  std::vector<int> nodes(graph.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return {source, source, std::move(nodes)};
}

/// For each entry of the plan, its loss with `others`, summed by their masses.
Vector losses_with(const Plan& others, const Plan& plan, const Graph& g, const Graph& h,
                   const StructureTerm& term) {
  const std::array graphs{in_own_order(g), in_own_order(h)};
  multiscale::DistancePair rows{{{graphs[0], {}}, {graphs[1], {}}}};
  const int directions = multiscale::directions_of(rows);
  Vector losses = Vector::Zero(std::ssize(plan));
  for (const PlanEntry& other : others) {
    for (int direction = 0; direction < directions; ++direction) {
      const double* c = rows[0].measure({&other.row, 1}, direction).data();
      const double* d = rows[1].measure({&other.column, 1}, direction).data();
      const double weight = other.mass / directions;
      term.visit([&](auto loss) {
        for (Index e = 0; e < losses.size(); ++e) {
          losses[e] += weight * loss.slopes(c[plan[e].row], d[plan[e].column]).value;
        }
      });
    }
  }
  return losses;
}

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
  const bool has_few_entries = std::ssize(entries) <= kAffordableEntries;
  const bool has_few_nodes = std::max(g.size(), h.size()) <= kAffordableNodes;

  constexpr double kNoMass = std::numeric_limits<double>::quiet_NaN();
  NodeCosts result{Vector::Constant(g.size(), kNoMass), Vector::Constant(h.size(), kNoMass)};
  Vector losses = Vector::Zero(std::ssize(entries));
  if (objective.alpha > 0 && !has_few_entries && has_few_nodes && term.is_factored()) {
    losses = losses_by_products(entries, g, h, term);
  } else if (objective.alpha > 0) {
    result.estimated = !has_few_entries;
    const Plan others = has_few_entries ? entries : drawn_from(entries, options.seed);
    losses = losses_with(others, entries, g, h, term);
  }
  if (has_edge_term(objective, g) || has_edge_term(objective, h)) {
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
