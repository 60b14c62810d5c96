#pragma once

#include <vector>

#include "solve/exact/descent.h"
#include "solve/exact/local_search.h"
#include "solve/solution.h"
#include "solve/starts/alignment_search.h"
#include "solve/starts/anchors.h"

namespace gromov {

/// The search for problems whose best plans are sparse: which starts are tried, and which plan is
/// kept. Each effort goes on from the end of the one below, so more of it is never worse.
class ExactSearch {
 public:
  /// The first descent starts from `init` unless that is empty.
  void run(Problem& problem, const SearchOptions& options, const Plan& init, Solution& best);

 private:
  void descend_once(const Plan& init);
  void search_widely();
  void search_thoroughly();
  bool is_proven_optimal();

  bool can_align();
  bool node_term_decides();
  void start_aligned(int rank);
  bool is_visited(const Alignment& alignment) const;
  void search_aligned(int least_batches, int most_batches, int descents, Random& random);

  void search_anchored(int agreements_needed);
  void search_from(Anchor anchor);
  void grow_from(Anchor anchor);
  void escape_from_best(int attempts);

  void finish_start();
  void polish_best();
  bool is_new_fixed_point();
  void keep_if_better(bool converged);

  /// The size of the smaller graph.
  int size() const { return std::min(problem_->g().size(), problem_->h().size()); }

  Problem* problem_ = nullptr;
  SearchOptions options_;
  Solution* best_ = nullptr;
  bool is_best_polished_ = false;
  bool is_descent_at_best_ = false;

  Descent descent_;
  LocalSearch local_search_;
  std::vector<double> fixed_points_;  ///< The values from which the local search has started.

  LowRankPair low_rank_;
  bool is_low_rank_assigned_ = false;
  AlignmentSearch alignments_;
  std::vector<Alignment> visited_;  ///< Those at which descents have ended.
  Anchors anchors_;
  Plan grown_;
};

}  // namespace gromov
