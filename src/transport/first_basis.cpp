#include "transport/first_basis.h"

#include <algorithm>
#include <limits>

#include "base/cancellation.h"
#include "kernels/dispatch.h"
#include "kernels/simplex.h"

namespace gromov {

template <class ChooseColumn, class CloseColumn>
void FirstBasis::fill_rows(const Supplies& supplies, ChooseColumn choose, CloseColumn close) {
  basis_.clear();
  demand_ = supplies.of_columns();
  for (int row = 0; row < supplies.rows(); ++row) {
    for (std::int64_t supply = supplies.of_rows()[row]; supply > 0;) {
      const int column = choose(row);
      const std::int64_t flow = std::min(supply, demand_[column]);
      basis_.push_back({row, column, flow});
      supply -= flow;
      demand_[column] -= flow;
      if (demand_[column] == 0) close(column);
    }
  }
}

const Basis& FirstBasis::in_order(const Supplies& supplies) {
  int next = 0;
  fill_rows(
      supplies, [&](int) { return next; }, [&](int) { ++next; });
  return basis_;
}

const Basis& FirstBasis::greedy(const Supplies& supplies, ConstView cost) {
  column_offset_.assign(cost.columns, 0);
  const double share = 1.0 / cost.rows;
  for (int row = 0; row < cost.rows; ++row) {
    if (row % 256 == 255) checkpoint();
    for (int j = 0; j < cost.columns; ++j) column_offset_[j] -= share * cost[row][j];
  }
  return from_offsets(supplies, cost);
}

const Basis& FirstBasis::greedy(const Supplies& supplies, ConstView cost,
                                std::span<const double> column_offsets) {
  column_offset_.assign(column_offsets.begin(), column_offsets.end());
  return from_offsets(supplies, cost);
}

const Basis& FirstBasis::from_offsets(const Supplies& supplies, ConstView cost) {
  const auto cheapest_arc = kernels<SimplexKernels>().cheapest_arc;
  const auto cheapest_open_column = [&](int row) {
    if (basis_.size() % 256 == 255) checkpoint();
    constexpr double kNoPotential = 0;
    const ConstView one_row{cost[row], 1, cost.columns, cost.stride};
    return cheapest_arc(one_row, 0, 1, &kNoPotential, column_offset_.data()).column;
  };
  fill_rows(supplies, cheapest_open_column,
            [&](int column) { column_offset_[column] = std::numeric_limits<double>::infinity(); });
  return basis_;
}

}  // namespace gromov
