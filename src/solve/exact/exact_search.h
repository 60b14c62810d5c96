#pragma once

#include "solve/starts/schedule.h"

namespace gromov {

/// The search for problems whose best plans are sparse. It follows the schedule of starts.
class ExactSearch {
 public:
  /// The first descent starts from `init` unless that is empty.
  void run(Problem& problem, const SearchOptions& options, const Plan& init, Solution& best);

  /// The cost whose best plan is the first start of `fast`, if that is an alignment.
  bool write_aligned_cost(Problem& problem, const SearchOptions& options, Grid& cost);

 private:
  void follow(const schedule::Row& row, Solution& best);
  void finish(const Start& start, Solution& best);
  bool is_of(unsigned kinds);
  unsigned measure_kind();
  bool node_term_decides() const;
  bool has_far_rivals() const;
  bool node_term_allows(const PlanEntry& a, const PlanEntry& b) const;

  Search search_;
  unsigned kind_ = 0;  ///< 0 until it is first needed.
};

}  // namespace gromov
