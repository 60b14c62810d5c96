#include "gw/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/random.h"
#include "transport/plans.h"

namespace gromov {
namespace {

constexpr int kBalancedAnchors = 4;
constexpr int kEscapes = 2;
constexpr int kThoroughRounds = 48;

void assign_identity(const PreparedGraph& graph, Plan& plan) {
  plan.clear();
  for (int node = 0; node < graph.size(); ++node) plan.push_back({node, node, graph.weights[node]});
}

}  // namespace

const Solution& Solver::solve(const PreparedGraph& g, const PreparedGraph& h,
                              const Objective& objective, const Plan& init) {
  if (g.size() == h.size() && g.fingerprint == h.fingerprint) {
    assign_identity(g, best_.plan);
    best_ = {0, std::move(best_.plan), true, 0};
    return best_;
  }
  const bool swapped = !goes_first(g, h);
  init_ = init;
  if (swapped) transpose(init_);
  if (init.empty() && g.size() == h.size() && g.fingerprint.coarse == h.fingerprint.coarse &&
      g.weights == h.weights) {
    assign_identity(g, init_);
  }
  solve_in_order(swapped ? h : g, swapped ? g : h, objective, init_, {});
  if (swapped) transpose(best_.plan);
  return best_;
}

const Solution& Solver::solve_in_order(const PreparedGraph& g, const PreparedGraph& h,
                                       const Objective& objective, const Plan& init,
                                       ConstView given_cost) {
  problem_.assign(g, h, objective, given_cost);
  descent_.assign(problem_);
  if (init.empty()) {
    descent_.start_from_product();
  } else {
    descent_.start_from_plan(init);
  }
  best_.converged = descent_.run_exactly();
  best_.plan = descent_.plan();
  best_.cost = descent_.accurate_value();

  const bool is_linear = objective.alpha == 0 || g.size() == 1 || h.size() == 1;
  if (objective.effort != Effort::fast && !is_linear && best_.cost > 0) search();
  best_.iterations = descent_.iterations();
  return best_;
}

void Solver::search() {
  anchors_.assign(problem_);
  fixed_points_.clear();
  finish_start();

  problem_.profile_cost(descent_.scratch());
  const double rough_bound = descent_.start_from_scratch_cost();
  finish_start();
  if (is_proven_optimal(rough_bound)) return;

  for (int k = 0; k < kBalancedAnchors && !anchors_.empty(); ++k) search_from(anchors_.take_best());
  escape_from_best();
  if (problem_.objective().effort != Effort::thorough) return;

  Random random(problem_.objective().seed);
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
  if (best_.cost > rough_bound + slack) return false;
  problem_.profile_cost(descent_.scratch());
  return best_.cost <= descent_.exact_scratch_cost() + slack;
}

void Solver::search_from(Anchor anchor) {
  problem_.anchored_cost(anchor.row, anchor.column, descent_.scratch());
  descent_.start_from_scratch_cost();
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
