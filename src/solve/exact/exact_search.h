#pragma once

#include <optional>
#include <vector>

#include "solve/exact/refiner.h"
#include "solve/starts/alignment_search.h"
#include "solve/starts/anchors.h"
#include "solve/starts/network_annealing.h"
#include "solve/starts/partition_annealing.h"

namespace gromov {

/// The search for problems whose best plans are sparse: which starts each effort tries. An effort
/// goes on from the end of the one below, so more of it is never worse.
class ExactSearch {
 public:
  /// The first descent starts from `init` unless that is empty.
  void run(Problem& problem, const SearchOptions& options, const Plan& init, Solution& best);

 private:
  void start_first(const Plan& init);
  void search_widely();
  void search_thoroughly();

  // What kind of problem it is. Each is worked out when it is first asked.
  bool is_sketched();
  bool can_align() { return is_sketched() && low_rank_.curvature() >= kLeastCurvature; }
  bool is_high_rank();
  bool is_network();
  bool are_near_copies() const;
  bool node_term_decides();
  bool edge_term_decides();

  void start_aligned(int rank);
  bool is_visited(const Alignment& alignment) const;
  void search_aligned(int least_batches, int most_batches, int descents, Random& random);
  void start_annealed(int rounds, Random& random);
  void search_anchored(int agreements_needed);
  void search_from(Anchor anchor);
  void grow_from(Anchor anchor);

  Descent& descent() { return refiner_.descent(); }
  /// The size of the smaller graph.
  int size() const { return std::min(problem_->g().size(), problem_->h().size()); }

  /// Below this the linear part is so steep that soft plans do not meet their marginals.
  static constexpr double kLeastCurvature = 0.25;

  Problem* problem_ = nullptr;
  SearchOptions options_;
  Pace* pace_ = nullptr;
  const Solution* best_ = nullptr;
  Refiner refiner_;

  std::optional<bool> is_sketched_;
  std::optional<bool> is_network_;
  bool is_first_aligned_ = false;
  LowRankPair low_rank_;
  AlignmentSearch alignments_;
  std::vector<Alignment> visited_;  ///< Those at which descents have ended.
  NetworkAnnealing networks_;
  PartitionAnnealing partitions_;
  Anchors anchors_;
  Plan grown_;
};

}  // namespace gromov
