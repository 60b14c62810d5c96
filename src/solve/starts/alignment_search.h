#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "solve/starts/low_rank_pair.h"

namespace gromov {

/// Finds starts by cooling many soft plans between the sketches of two graphs.
///
/// Between structures of low rank a plan matters only through its alignment, which says how it
/// turns one graph's eigenvectors into the other's. The search draws such turns, cools them all on
/// the coarsest copies, and takes the best distinct ones on to finer copies.
class AlignmentSearch {
 public:
  struct Budget {
    /// Batches of eight starts. Their number doubles from the least until the starts agree.
    int least_batches = 1;
    int most_batches = 1;
    int finest_parts = 0;  ///< See LowRankPair::level_within().
    double margin = 0;     ///< Results that lie further above the best are dropped.
  };

  /// The pair has curvature, and outlives the use of the results.
  void run(LowRankPair& pair, const Budget& budget, Random& random);

  /// Looks for a better result among the mirror images of the best, and leaves only that one.
  /// Returns whether that was worth doing.
  bool mirror_best();

  /// The results are distinct, and ranked by their free energy.
  int size() const { return static_cast<int>(ranked_.size()); }
  Alignment alignment(int rank) const;
  /// Added to the columns of the gradient there, they leave each row's partners cheapest.
  std::span<const double> column_offsets(int rank);

 private:
  struct Batch {
    Lanes alignment[LowRankProblem::kMaxRank * LowRankProblem::kMaxRank];
    Lanes energy;
    std::vector<Lanes> potentials;
  };
  struct Workspace {
    std::vector<Lanes> plan;
    std::vector<Lanes> scratch;
  };
  struct Place {
    int batch;
    int lane;
  };
  struct Schedule;

  bool is_patient() const;
  int cool_starts(const Budget& budget, Random& random);
  void draw_start(int number, Random& random);
  void cool(int begin, int end, const Schedule& schedule);
  void rank_results(int batches, double margin);
  bool are_alike(Place a, Place b) const;
  int regroup(int level);
  float energy(Place place) const { return batches_[place.batch].energy.value[place.lane]; }

  LowRankPair* pair_ = nullptr;
  int level_ = 0;
  float temperature_ = 0;
  std::vector<Batch> batches_;
  std::vector<Batch> regrouped_;
  std::vector<Workspace> workspaces_;
  std::vector<Place> ranked_;
  std::vector<double> offsets_;
};

}  // namespace gromov
