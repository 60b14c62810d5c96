#pragma once

#include <span>
#include <vector>

#include "gromov/plan.h"

namespace gromov {

/// Where marginals are free, a solver of soft plans takes an unmatched node's mass towards 0 but
/// never to it. This removes the nodes whose part in the plan is below the precision of its sums,
/// beside their part in the weights, so that they get no partner. Unless all sums `are_free`, some
/// are promised, and it removes no more than their rounding.
inline void drop_faint_nodes(Plan& plan, std::span<const double> row_weights,
                             std::span<const double> column_weights, bool are_free) {
  const double least = are_free ? 1e-8 : 1e-14;
  std::vector<double> rows(row_weights.size());
  std::vector<double> columns(column_weights.size());
  double total = 0;
  for (const auto [row, column, mass] : plan) {
    rows[row] += mass;
    columns[column] += mass;
    total += mass;
  }
  std::erase_if(plan, [&](const PlanEntry& entry) {
    return rows[entry.row] < least * total * row_weights[entry.row] ||
           columns[entry.column] < least * total * column_weights[entry.column];
  });
}

}  // namespace gromov
