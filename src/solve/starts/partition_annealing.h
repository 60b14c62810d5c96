#pragma once

#include <vector>

#include "base/random.h"
#include "problem/problem.h"

namespace gromov {

/// Finds a start where the columns are few and their weights free, so that a plan is a partition of
/// the rows. It moves one row at a time: at random while it cools, and then downhill.
///
/// A descent would move all rows at once, and crawl: they all head for the same light columns.
class PartitionAnnealing {
 public:
  static bool suits(const Problem& problem);

  /// Valid until the next call.
  const Plan& run(const Problem& problem, int sweeps, Random& random);

 private:
  void assign(const Problem& problem);
  void add_mass(int row, int column, double mass);
  void compute_slopes(int row);
  double self_loss(int row, int column, int other) const;
  double price_placements(int row, int column);
  void place_at_random(int row, int& column, double temperature, Random& random);
  double relax(int row);

  const Problem* problem_ = nullptr;
  int sides_ = 1;
  Grid plan_;
  std::vector<double> column_mass_;
  /// For each side, entry (l, i) is sum_k structure(k, i) plan(k, l).
  Grid spread_[2];
  Grid seconds_;  ///< The loss's second() of the columns' structure, summed over the sides.
  /// The gradient's current row, up to a constant.
  std::vector<double> slopes_;
  FloatGrid chances_;
  Plan entries_;
};

}  // namespace gromov
