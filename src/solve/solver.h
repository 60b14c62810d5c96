#pragma once

#include "solve/exact/anchors.h"
#include "solve/exact/descent.h"
#include "solve/exact/local_search.h"
#include "solve/soft/soft_search.h"
#include "solve/solution.h"

namespace gromov {

/// Solves pairs of prepared graphs. A result depends on its arguments
/// alone. A thread keeps one solver, which stops allocating once it has seen the largest pair.
class Solver {
 public:
  explicit Solver(Threads threads = {}) : problem_(threads) {}

  /// The first descent starts from `init`, between prepared nodes, unless that is empty; the cost
  /// is then no higher than init's. The solution is valid until the next call.
  const Solution& solve(const PreparedGraph& g, const PreparedGraph& h, const Objective& objective,
                        const SearchOptions& search, const Plan& init = {});

  /// The same for NodeCost::given, with g as the rows.
  const Solution& solve_in_order(const PreparedGraph& g, const PreparedGraph& h,
                                 const Objective& objective, const SearchOptions& search,
                                 const Plan& init, ConstView given_cost);

 private:
  void solve_exactly(const Plan& init, Effort effort);
  void search(Effort effort);
  bool is_proven_optimal(double rough_bound);
  void search_from(Anchor anchor);
  void grow_from(Anchor anchor);
  void escape_from_best();
  void finish_start();
  void keep_if_better(bool converged);

  Problem problem_;
  SearchOptions search_;
  Descent descent_;
  LocalSearch local_search_;
  Anchors anchors_;
  SoftSearch soft_search_;
  Solution best_;
  Plan init_;
  Plan grown_;
  std::vector<double> fixed_points_;  ///< The values at which descents have ended.
};

/// A plan between prepared nodes in the callers' numbering, sorted by position.
Plan in_original_numbering(const Plan& plan, const PreparedGraph& g, const PreparedGraph& h);

/// The reverse. Entries at nodes without weight are dropped.
Plan in_prepared_numbering(const Plan& plan, const PreparedGraph& g, const PreparedGraph& h);

}  // namespace gromov
