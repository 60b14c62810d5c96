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

  /// For numbers from 0 to `largest`.
  void assign(double order, int largest);

  /// Valid until the next assign().
  auto of_difference() const {
    return [centre = centre()](double gap) { return centre[static_cast<int>(gap)]; };
  }

  /// As the free function of this name.
  void add_power_differences(Grid& out, ConstView a, ConstView b,
                             std::span<const PlanEntry> entries, double factor);

 private:
  const double* centre() const { return powers_.data() + powers_.size() / 2; }

  double order_ = 0;
  std::vector<double> powers_;  ///< Of the gaps from some -k to k.
  Grid losses_;                 ///< Row v has the losses between the number v and one row of b.
  Plan picks_;
};

}  // namespace gromov
