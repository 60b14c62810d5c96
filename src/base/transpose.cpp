#include "base/transpose.h"

#include <algorithm>

#include "base/cancellation.h"

namespace gromov {
namespace {

/// Visits (row, column) a band of rows at a time, so that the mirrored places share cache lines.
/// With `lower_half`, a band stops at the diagonal.
template <class Visit>
void for_each_in_bands(ConstView matrix, bool lower_half, Visit visit) {
  for (int begin = 0; begin < matrix.rows; begin += kRowPadding) {
    if (begin % 256 == 128) checkpoint();
    const int end = std::min(begin + kRowPadding, matrix.rows);
    for (int column = 0; column < (lower_half ? end : matrix.columns); ++column) {
      for (int row = begin; row < end; ++row) visit(row, column);
    }
  }
}

}  // namespace

void assign_transposed(Grid& out, ConstView matrix) {
  out.assign_zeros(matrix.columns, matrix.rows);
  const View<double> target = out.view();
  for_each_in_bands(matrix, false,
                    [=](int row, int column) { target[column][row] = matrix[row][column]; });
}

bool is_symmetric(ConstView square) {
  bool equal = true;
  for_each_in_bands(square, true, [&](int i, int k) { equal &= square[i][k] == square[k][i]; });
  return equal;
}

}  // namespace gromov
