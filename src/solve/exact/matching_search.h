#pragma once

#include <vector>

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

  /// Entry i is that of row i.
  const Plan& best() const { return best_; }
  double best_cost() const { return best_cost_; }

 private:
  Plan best_assignment(const Grid& cost);
  void set_matching(const Plan& matching);
  bool reassign_all();
  bool move_single_rows();

  Problem& problem_;
  int max_rounds_;
  LinearSolver linear_solver_;
  Grid assignment_cost_;
  Plan matching_;
  Grid gradient_;
  double cost_ = 0;
  Plan best_;
  double best_cost_ = 0;
};

}  // namespace gromov
