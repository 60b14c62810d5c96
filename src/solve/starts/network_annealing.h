#pragma once

#include <vector>

#include "base/random.h"
#include "problem/problem.h"
#include "solve/pace.h"
#include "solve/starts/links.h"

namespace gromov {

/// Finds a start between sparse networks, whose eigenvectors say little, by cooling one soft plan.
///
/// A pair of nodes scores by how much of the plan joins their neighbours, and at first also by how
/// alike the two look. Nodes that are certain freeze first, and fix their neighbours in turn.
class NetworkAnnealing {
 public:
  /// For the squared loss with fixed marginals. Returns whether both structures are networks. The
  /// problem outlives its use.
  bool assign(const Problem& problem);

  /// Leaves a cost whose best plan is the start.
  void run(int rounds, Random& random, Pace& pace, Grid& cost);

 private:
  struct Workspace {
    FloatGrid moved;
    FloatGrid turned;
    FloatGrid support;
  };

  void balance();
  void renew_scores(int row, float gain, float likeness);
  void add_support(int begin, int end, float gain, Workspace& workspace);

  const Problem* problem_ = nullptr;
  Links links_[2];
  FloatGrid scores_;  ///< Binary logarithms of the plan, but for a constant per row and column.
  FloatGrid plan_;    ///< Without its scales.
  std::vector<float> weights_[2];
  std::vector<float> scales_[2];
  std::vector<float> potentials_;
  FloatGrid band_sums_;
  std::vector<Workspace> workspaces_;
};

}  // namespace gromov
