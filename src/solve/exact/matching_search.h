#pragma once

#include <vector>

#include "base/random.h"
#include "problem/problem.h"
#include "transport/linear_solver.h"

namespace gromov {

/// Minimises a problem's cost over matchings: plans that give every row a column of its own and the
/// same mass. There are at least as many columns as rows.
class MatchingSearch {
 public:
  MatchingSearch(Problem& problem, int max_rounds);

  /// Takes the best matching for a linear cost, improves it, and keeps it if it is the best so far.
  void search_from(const Grid& cost);

  /// Walks on from the last matching by the best move, also uphill, that does not undo a recent one
  /// (robust tabu search; Taillard 1991). Ends after `patience` moves without a new best.
  void walk(int patience, Random& random);
  void return_to_best() { set_matching(best_); }

  /// Entry i is that of row i.
  const Plan& best() const { return best_; }
  double best_cost() const { return best_cost_; }
  double cost() const { return cost_; }          ///< Of the last matching.
  std::int64_t steps() const { return steps_; }  ///< Rounds and moves so far.

 private:
  /// The row goes to the column, whose owner, if it has one, takes the row's.
  struct Move {
    int row = -1;
    int column = 0;
    double change = 0;  ///< Of the cost.
  };

  Plan best_assignment(const Grid& cost);
  void set_matching(const Plan& matching);
  void keep_if_better();
  bool reassign_all();
  bool move_single_rows();

  void for_each_move(int row, auto curvature, auto visit) const;
  void take(Move move);

  Problem& problem_;
  int max_rounds_;
  LinearSolver linear_solver_;
  Grid assignment_cost_;
  Plan matching_;
  std::vector<int> owner_;  ///< By column: its row, or -1.
  Grid gradient_;
  Plan entries_;
  double cost_ = 0;
  Plan best_;
  double best_cost_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace gromov
