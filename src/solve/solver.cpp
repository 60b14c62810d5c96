#include "solve/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/cancellation.h"
#include "base/random.h"
#include "transport/plans.h"

namespace gromov {
namespace {

constexpr int kBalancedAnchors = 4;
constexpr int kEscapes = 2;
constexpr int kThoroughRounds = 48;

void assign_identity(const PreparedGraph& graph, double mass, Plan& plan) {
  plan.clear();
  for (int node = 0; node < graph.size(); ++node) {
    plan.push_back({node, node, mass * graph.weights[node]});
  }
}

}  // namespace

const Solution& Solver::solve(const PreparedGraph& g, const PreparedGraph& h,
                              const Objective& objective, const SearchOptions& search,
                              const Plan& init) {
  const bool are_near_copies = objective.is_exact() &&
                               g.fingerprint.coarse == h.fingerprint.coarse &&
                               g.weights == h.weights;
  if (are_near_copies && g.fingerprint == h.fingerprint) {
    assign_identity(g, objective.marginals.mass, best_.plan);
    best_ = {0, std::move(best_.plan), true, 0};
    return best_;
  }
  const bool swapped = objective.is_symmetric() && !goes_first(g, h);
  init_ = init;
  if (swapped) transpose(init_);
  if (are_near_copies && init.empty()) assign_identity(g, objective.marginals.mass, init_);
  solve_in_order(swapped ? h : g, swapped ? g : h, objective, search, init_, {});
  if (swapped) transpose(best_.plan);
  return best_;
}

const Solution& Solver::solve_in_order(const PreparedGraph& g, const PreparedGraph& h,
                                       const Objective& objective, const SearchOptions& search,
                                       const Plan& init, ConstView given_cost) {
  problem_.assign(g, h, objective, given_cost);
  search_ = search;
  if (objective.is_exact()) {
    solve_exactly(init, search.effort);
  } else {
    const auto search_exactly = [this, &init](Effort effort) -> const Solution& {
      solve_exactly(init, effort);
      return best_;
    };
    std::swap(best_, soft_search_.run(problem_, search_, init, search_exactly));
  }
  return best_;
}

void Solver::solve_exactly(const Plan& init, Effort effort) {
  descent_.assign(problem_, search_);
  if (init.empty()) {
    descent_.start_from_product();
  } else {
    descent_.start_from_plan(init);
  }
  best_.converged = descent_.run_exactly();
  best_.plan = descent_.plan();
  best_.cost = descent_.accurate_value();

  const Objective& objective = problem_.objective();
  const bool has_one_plan =
      objective.marginals.are_fixed() && std::min(problem_.g().size(), problem_.h().size()) == 1;
  if (effort != Effort::fast && objective.alpha > 0 && !has_one_plan && best_.cost > 0) {
    search(effort);
  }
  best_.iterations = descent_.iterations();
}

void Solver::search(Effort effort) {
  anchors_.assign(problem_);
  fixed_points_.clear();
  finish_start();

  problem_.profile_cost(descent_.scratch());
  const double rough_bound = descent_.start_from_scratch_cost();
  finish_start();
  if (is_proven_optimal(rough_bound)) return;

  for (int k = 0; k < kBalancedAnchors && !anchors_.empty(); ++k) search_from(anchors_.take_best());
  escape_from_best();
  if (effort != Effort::thorough) return;

  Random random(search_.seed);
  for (int round = 0; round < kThoroughRounds; ++round) {
    const double before = best_.cost;
    const int row = random.below(problem_.g().size());
    search_from({row, random.below(problem_.h().size())});
    if (best_.cost < before) escape_from_best();
  }
}

/// Better plans often lie near the best one, so start from its gradient with its own entries
/// dearer.
void Solver::escape_from_best() {
  for (int attempt = 1; attempt <= kEscapes; ++attempt) {
    Grid& cost = descent_.scratch();
    cost.assign(problem_.linear());
    problem_.add_gradient(best_.plan, cost);
    for (const PlanEntry& entry : best_.plan)
      cost[entry.row][entry.column] += attempt * best_.cost / 2;
    descent_.start_from_scratch_cost();
    finish_start();
  }
}

/// `rough_bound` comes from a linear step that may be inexact, so it is only a hint.
bool Solver::is_proven_optimal(double rough_bound) {
  const double slack = problem_.noise(best_.cost);
  if (best_.cost <= slack) return true;
  if (!problem_.objective().is_plain() || best_.cost > rough_bound + slack) return false;
  problem_.profile_cost(descent_.scratch());
  return best_.cost <= descent_.exact_scratch_cost() + slack;
}

void Solver::search_from(Anchor anchor) {
  problem_.anchored_cost(anchor.row, anchor.column, descent_.scratch());
  descent_.start_from_scratch_cost();
  finish_start();
  if (problem_.objective().marginals.kind == Marginals::Kind::free_columns) grow_from(anchor);
}

/// Places the rows one by one, each given those before. With free column weights, rows that look
/// alike from the anchor would otherwise all take the same column.
void Solver::grow_from(Anchor anchor) {
  Grid& cost = descent_.scratch();
  cost.assign(problem_.linear());
  grown_.clear();
  for (int placed = 0; placed < cost.rows(); ++placed) {
    checkpoint();
    const int row = (anchor.row + placed) % cost.rows();
    const auto cheapest = std::min_element(cost[row], cost[row] + cost.columns()) - cost[row];
    const int column = placed == 0 ? anchor.column : static_cast<int>(cheapest);
    grown_.push_back({row, column, problem_.g().weights[row]});
    problem_.add_gradient({&grown_.back(), 1}, cost);
  }
  descent_.start_from_plan(grown_);
  finish_start();
}

void Solver::finish_start() {
  bool converged = descent_.run();
  const bool is_known = std::ranges::any_of(fixed_points_, [&](double value) {
    return std::abs(value - descent_.value()) <= descent_.tolerance();
  });
  if (converged && !is_known) {
    fixed_points_.push_back(descent_.value());
    converged = local_search_.improve(problem_, descent_);
  }
  anchors_.rule_out(descent_.plan());
  keep_if_better(converged);
}

void Solver::keep_if_better(bool converged) {
  if (descent_.value() >= best_.cost - descent_.tolerance()) return;
  const double cost = descent_.accurate_value();
  if (cost >= best_.cost) return;
  best_.cost = cost;
  best_.plan = descent_.plan();
  best_.converged = converged;
}

Plan in_original_numbering(const Plan& plan, const PreparedGraph& g, const PreparedGraph& h) {
  Plan renumbered;
  renumbered.reserve(plan.size());
  for (const auto [row, column, mass] : plan) {
    renumbered.push_back({g.original[row], h.original[column], mass});
  }
  sort_by_position(renumbered);
  return renumbered;
}

Plan in_prepared_numbering(const Plan& plan, const PreparedGraph& g, const PreparedGraph& h) {
  const auto positions = [](const PreparedGraph& graph) {
    std::vector<int> position(*std::ranges::max_element(graph.original) + 1, -1);
    for (int node = 0; node < graph.size(); ++node) position[graph.original[node]] = node;
    return position;
  };
  const std::vector<int> rows = positions(g);
  const std::vector<int> columns = positions(h);
  Plan renumbered;
  for (const auto [row, column, mass] : plan) {
    if (row >= std::ssize(rows) || column >= std::ssize(columns)) continue;
    if (rows[row] >= 0 && columns[column] >= 0 && mass > 0) {
      renumbered.push_back({rows[row], columns[column], mass});
    }
  }
  sort_by_position(renumbered);
  return renumbered;
}

}  // namespace gromov
