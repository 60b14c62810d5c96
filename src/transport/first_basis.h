#pragma once

#include <span>
#include <vector>

#include "base/view.h"
#include "transport/supplies.h"

namespace gromov {

/// Builds feasible bases. Each arc of one exhausts its row or its column, which no later arc uses.
class FirstBasis {
 public:
  /// Matches rows and columns in order: optimal where the cost is -x_i y_j for sorted x and y.
  const Basis& in_order(const Supplies& supplies);

  /// Fills each row from the columns that are cheapest for it, compared with other rows. The
  /// rows that gain most from their cheapest column choose first.
  const Basis& greedy(const Supplies& supplies, ConstView cost);

  /// The same, where column j costs column_offsets[j] more for every row.
  const Basis& greedy(const Supplies& supplies, ConstView cost,
                      std::span<const double> column_offsets);

 private:
  void order_rows(ConstView cost);
  const Basis& from_offsets(const Supplies& supplies, ConstView cost);

  template <class ChooseColumn, class CloseColumn>
  void fill_row(const Supplies& supplies, int row, ChooseColumn choose, CloseColumn close);

  Basis basis_;
  std::vector<std::int64_t> demand_;
  std::vector<double> column_offset_;
  std::vector<double> gains_;
  std::vector<std::int64_t> row_order_;  ///< Keys that end in the row.
};

}  // namespace gromov
