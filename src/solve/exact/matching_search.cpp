#include "solve/exact/matching_search.h"

#include <algorithm>
#include <array>

#include "base/cancellation.h"
#include "transport/plans.h"

namespace gromov {
namespace {

constexpr double kRelativeTolerance = 1e-10;

}  // namespace

MatchingSearch::MatchingSearch(Problem& problem, int max_rounds)
    : problem_(problem), max_rounds_(max_rounds) {
  // One more row, at no cost, takes the columns that stay unmatched.
  const int rows = problem.g().size();
  const int columns = problem.h().size();
  const std::vector<double> column_weights(columns, 1.0 / columns);
  std::vector<double> row_weights(rows, 1.0 / columns);
  if (columns > rows) row_weights.push_back(static_cast<double>(columns - rows) / columns);
  linear_solver_.set_marginals(row_weights, column_weights);
  assignment_cost_.assign_zeros(static_cast<int>(row_weights.size()), columns);
}

void MatchingSearch::search_from(const Grid& cost) {
  set_matching(best_assignment(cost));
  for (int round = 0; round < max_rounds_ && cost_ > 0; ++round) {
    if (!reassign_all() && !move_single_rows()) break;
  }
  if (best_.empty() || cost_ < best_cost_) {
    best_ = matching_;
    best_cost_ = cost_;
  }
}

Plan MatchingSearch::best_assignment(const Grid& cost) {
  std::copy_n(cost[0], cost.size(), assignment_cost_[0]);
  linear_solver_.restart_greedily(assignment_cost_.view());
  linear_solver_.solve(assignment_cost_.view());
  linear_solver_.make_exact();
  Plan matching(cost.rows());
  for (const auto [row, column, mass] : linear_solver_.solve(assignment_cost_.view())) {
    if (row < cost.rows() && mass * cost.columns() > 0.5) {
      matching[row] = {row, column, 1.0 / cost.rows()};
    }
  }
  return matching;
}

void MatchingSearch::set_matching(const Plan& matching) {
  matching_ = matching;
  gradient_.assign(problem_.linear());
  problem_.add_gradient(matching_, gradient_);
  cost_ = problem_.accurate_value(matching_);
}

/// A full conditional-gradient step, if that helps.
bool MatchingSearch::reassign_all() {
  const Plan next = best_assignment(gradient_);
  if (problem_.accurate_value(next) >= cost_ * (1 - kRelativeTolerance)) return false;
  set_matching(next);
  return true;
}

/// Moves rows to free columns, or swaps two rows' columns, wherever that helps.
bool MatchingSearch::move_single_rows() {
  std::vector<int> owner(gradient_.columns(), -1);
  for (const PlanEntry& entry : matching_) owner[entry.column] = entry.row;
  const double before = cost_;
  for (PlanEntry& entry : matching_) {
    checkpoint();
    for (int to = 0; to < gradient_.columns(); ++to) {
      const auto [row, from, mass] = entry;
      const int other = owner[to];
      if (other >= row) continue;
      const std::array<PlanEntry, 4> swap{
          {{row, from, -mass}, {row, to, mass}, {other, to, -mass}, {other, from, mass}}};
      const auto move = std::span(swap).first(other < 0 ? 2 : 4);
      const double change =
          inner_product(gradient_.view(), move) + problem_.interaction(move, move);
      if (change >= -kRelativeTolerance * before) continue;
      problem_.add_gradient(move, gradient_);
      entry.column = to;
      owner[to] = row;
      owner[from] = other;
      if (other >= 0) matching_[other].column = from;
    }
  }
  cost_ = problem_.accurate_value(matching_);
  return cost_ < before;
}

}  // namespace gromov
