#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "base/grid.h"
#include "gromov/plan.h"

namespace gromov {

/// |a - b|^order for small whole numbers such as hop counts, looked up in place of computed.
class PowerTable {
 public:
  /// Whether the power is dear enough for a table.
  static bool pays_for(double order) { return order != 1 && order != 2; }

  /// The largest entry if all are small whole numbers from 0, and else -1.
  static int largest_whole_number(const Grid& structure);

  /// For one pair of structures, whose entries are whole numbers from 0 to these.
  void assign(double order, int largest_in_a, int largest_in_b);

  /// Valid until the next assign().
  auto of_difference() const {
    return [centre = centre()](double gap) { return centre[static_cast<int>(gap)]; };
  }

  /// As the free function of this name.
  void add_power_differences(Grid& out, ConstView a, ConstView b,
                             std::span<const PlanEntry> entries, double factor);

 private:
  const double* centre() const { return powers_.data() + powers_.size() / 2; }
  /// The block of `losses_` for this row of b, which it fills if need be.
  int block_for(ConstView b, int row);

  double order_ = 0;
  std::vector<double> powers_;  ///< Of the gaps from some -k to k.
  int values_ = 0;
  /// In blocks of `values_` rows. Row v of a block has the losses between the number v and the row
  /// of b that is the block's source.
  Grid losses_;
  std::vector<const double*> sources_;
  Plan picks_;
};

}  // namespace gromov
