#pragma once

#include <array>
#include <vector>

#include "kernels/alignment.h"
#include "problem/problem.h"
#include "problem/sketch.h"

namespace gromov {

/// The first rank x rank entries hold an alignment; see LowRankProblem.
using Alignment = std::array<float, LowRankProblem::kMaxRank * LowRankProblem::kMaxRank>;

/// A problem as its graphs' sketches see it: with structures of low rank, between coarse copies.
/// Level 0 has the coarsest ones.
class LowRankPair {
 public:
  /// For the squared loss with fixed marginals, between graphs with sketches. The problem outlives
  /// its use.
  void assign(const Problem& problem);

  const Problem& problem() const { return *problem_; }
  const Spectrum& spectrum(int side) const { return sketches_[side]->spectrum; }
  const CoarseCopy& copy(int side, int level) const { return sketches_[side]->copy(level); }

  /// Whether a search on the sketches costs little beside one descent.
  bool is_large() const { return problem_->g().size() > 200; }

  /// Whether a few directions stand out, as in a shape with limbs.
  bool is_long() const;

  int rank() const { return rank_; }
  /// The geometric mean of the shares of the two structures that this rank holds.
  double share() const;
  /// The size of the cost's quadratic part. Costs of the levels are in this unit.
  double unit() const { return unit_; }
  /// Whether the linear part so outweighs that, that soft plans would not meet their marginals.
  bool is_steep() const { return is_steep_; }

  /// The last level whose problem is no larger than one between two graphs of `parts` nodes, or 0.
  int level_within(int parts) const;

  /// Valid until the next assign().
  LowRankProblem at_level(int level);

  /// The gradient at plans with this alignment, between all nodes.
  void write_gradient(const Alignment& alignment, Grid& gradient);

 private:
  struct Level {
    bool is_set = false;
    FloatGrid linear;
    std::vector<float> weights[2];
  };

  const CoarseCopy& nodes(int side) const { return sketches_[side]->copies.back(); }
  float sign(int side, int r) const;
  void average_node_term(int level);
  double set_level(int level);

  const Problem* problem_ = nullptr;
  const Sketch* sketches_[2] = {};
  int rank_ = 0;
  double unit_ = 0;
  bool is_steep_ = false;
  std::vector<Level> levels_;
  Grid sums_;
  Grid row_sums_;
  std::vector<double> shares_;
  std::vector<double> column_means_;
  Grid factors_[2];
};

}  // namespace gromov
