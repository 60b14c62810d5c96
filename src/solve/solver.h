#pragma once

#include <memory>

#include "solve/soft/soft_search.h"
#include "solve/solution.h"

namespace gromov {

class ExactSearch;
struct MagnifiedPair;

/// Solves pairs of prepared graphs. A result depends on its arguments
/// alone. A thread keeps one solver, which stops allocating once it has seen the largest pair.
class Solver {
 public:
  explicit Solver(Threads threads = {});
  ~Solver();

  /// The first descent starts from `init`, between prepared nodes, unless that is empty; the cost
  /// is then no higher than init's. The solution is valid until the next call.
  const Solution& solve(const PreparedGraph& g, const PreparedGraph& h, const Objective& objective,
                        const SearchOptions& search, const Plan& init = {});

  /// The same for NodeCost::given, with g as the rows.
  const Solution& solve_in_order(const PreparedGraph& g, const PreparedGraph& h,
                                 const Objective& objective, const SearchOptions& search,
                                 const Plan& init, ConstView given_cost);

 private:
  void solve_magnified(const MagnifiedPair& pair, const Plan& init);

  Problem problem_;
  SearchOptions search_;
  std::unique_ptr<ExactSearch> exact_search_;
  SoftSearch soft_search_;
  Solution best_;
  Plan init_;
};

/// A plan between prepared nodes in the callers' numbering, sorted by position.
Plan in_original_numbering(const Plan& plan, const PreparedGraph& g, const PreparedGraph& h);

/// The reverse. Entries at nodes without weight are dropped.
Plan in_prepared_numbering(const Plan& plan, const PreparedGraph& g, const PreparedGraph& h);

}  // namespace gromov
