#include "solve/exact/matching_search.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/cancellation.h"
#include "solve/exact/exchanges.h"
#include "transport/plans.h"

namespace gromov {
namespace {

constexpr double kLeastSwapGain = 1e-10;
/// Bounds a walk whose gains trickle in.
constexpr int kMostPatiences = 8;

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
    ++steps_;
    if (!reassign_all() && !move_single_rows()) break;
  }
  keep_if_better();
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

/// The gradient is updated from the rows that move.
void MatchingSearch::set_matching(const Plan& matching) {
  if (matching_.empty()) gradient_.assign(problem_.linear());
  entries_.clear();
  owner_.assign(gradient_.columns(), -1);
  for (const PlanEntry& entry : matching) {
    owner_[entry.column] = entry.row;
    if (!matching_.empty()) {
      if (matching_[entry.row] == entry) continue;
      entries_.push_back({entry.row, matching_[entry.row].column, -entry.mass});
    }
    entries_.push_back(entry);
  }
  problem_.add_gradient(entries_, gradient_);
  matching_ = matching;
  cost_ = problem_.accurate_value(matching_);
}

void MatchingSearch::keep_if_better() {
  if (!best_.empty() && cost_ >= best_cost_) return;
  best_ = matching_;
  best_cost_ = cost_;
}

/// A full conditional-gradient step, if that helps.
bool MatchingSearch::reassign_all() {
  const Plan next = best_assignment(gradient_);
  if (problem_.accurate_value(next) >= cost_ * (1 - kLeastSwapGain)) return false;
  set_matching(next);
  return true;
}

/// Calls visit(move) for the row's exchanges with earlier rows and its moves to free columns.
void MatchingSearch::for_each_move(int row, auto curvature, auto visit) const {
  const auto [i, from, mass] = matching_[row];
  const double* slopes = gradient_[row];
  for (int other = 0; other < row; ++other) {
    const int to = matching_[other].column;
    const double slope = slopes[to] - slopes[from] + gradient_[other][from] - gradient_[other][to];
    visit(Move{row, to, mass * (slope + mass * curvature(row, from, other, to))});
  }
  if (gradient_.rows() == gradient_.columns()) return;
  const Objective& objective = problem_.objective();
  const auto loss = [&, own = problem_.g().structure[row][row]](int j, int l) {
    return objective.structure.of_difference(own - problem_.h().structure[j][l]);
  };
  const EdgeTerm* edges = problem_.edge_term();
  const auto edge_loss = [&](int j, int l) { return edges->cost(row, row, j, l); };
  const auto bend_of = [from = from](auto of, int to) {
    return of(from, from) + of(to, to) - of(from, to) - of(to, from);
  };
  for (int to = 0; to < gradient_.columns(); ++to) {
    if (owner_[to] >= 0) continue;
    double bend = mass * objective.alpha * bend_of(loss, to);
    if (edges != nullptr) bend += mass * bend_of(edge_loss, to);
    visit(Move{row, to, mass * (slopes[to] - slopes[from] + bend)});
  }
}

/// Leaves the change of the matching in `entries_`.
void MatchingSearch::take(Move move) {
  const auto [row, from, mass] = matching_[move.row];
  const int other = owner_[move.column];
  entries_ = {{row, from, -mass}, {row, move.column, mass}};
  if (other >= 0)
    entries_.insert(entries_.end(), {{other, move.column, -mass}, {other, from, mass}});
  problem_.add_gradient(entries_, gradient_);
  matching_[row].column = move.column;
  owner_[move.column] = row;
  owner_[from] = other;
  if (other >= 0) matching_[other].column = from;
  cost_ += move.change;
}

/// Gives each row in turn its best move, if that helps.
bool MatchingSearch::move_single_rows() {
  const double before = cost_;
  with_exchange_curvature(problem_, [&](auto curvature) {
    for (int row = 0; row < gradient_.rows(); ++row) {
      if (row > 64) checkpoint();
      Move best{.change = -kLeastSwapGain * before};
      for_each_move(row, curvature, [&](Move move) {
        if (move.change < best.change) best = move;
      });
      if (best.row >= 0) take(best);
    }
  });
  cost_ = problem_.accurate_value(matching_);
  return cost_ < before;
}

void MatchingSearch::walk(int patience, Random& random) {
  const int rows = gradient_.rows();
  const int columns = gradient_.columns();
  // By position: the step until which the row may not return to the column.
  GridOf<int> barred;
  barred.assign_zeros(rows, columns);
  with_exchange_curvature(problem_, [&](auto curvature) {
    for (int step = 1, last = patience; step <= last && best_cost_ > 0; ++step) {
      if (step % 16 == 0 || rows > 64) checkpoint();
      const double record = best_cost_ * (1 - kLeastSwapGain) - cost_;
      Move chosen{.change = std::numeric_limits<double>::infinity()};
      for (int row = 0; row < rows; ++row) {
        const int from = matching_[row].column;
        for_each_move(row, curvature, [&](Move move) {
          if (move.change >= chosen.change) return;
          const int other = owner_[move.column];
          const bool is_barred =
              barred[row][move.column] >= step && (other < 0 || barred[other][from] >= step);
          if (!is_barred || move.change < record) chosen = move;
        });
      }
      if (chosen.row < 0) continue;
      take(chosen);
      ++steps_;
      for (const PlanEntry& entry : entries_) {
        if (entry.mass < 0)
          barred[entry.row][entry.column] =
              step + 1 + rows - rows / 10 + random.below(2 + rows / 5);
      }
      if (chosen.change >= record) continue;
      cost_ = problem_.accurate_value(matching_);
      if (cost_ < best_cost_ && last < kMostPatiences * patience) last = step + patience;
      keep_if_better();
    }
  });
}

}  // namespace gromov
