#pragma once

#include "base/view.h"
#include "gromov/plan.h"

namespace gromov {

/// The loops that build cost and gradient matrices. Every matrix has padded rows.
struct GradientKernels {
  /// The most rows of b in add_outer_products().
  static constexpr int kMaxTerms = 128;

  /// For each entry (k, l, t): out[i][j] += factor t |a[k][i] - b[l][j]|^order.
  void (*add_power_differences)(View<double> out, ConstView a, ConstView b,
                                const PlanEntry* entries, int count, double factor, double order);

  /// For each row k of a: out[i][j] += 1 where a[k][i] and b[k][j] have different bits.
  void (*add_mismatches)(View<double> out, ConstView a, ConstView b);

  /// For each entry (k, l, t): out[k] += factor t b[l].
  void (*add_sparse_product)(View<double> out, ConstView b, const PlanEntry* entries, int count,
                             double factor);

  /// For each entry (k, l, t): out[i] += t table[l + a[k][i]], where a holds whole numbers.
  void (*add_picked_rows)(View<double> out, ConstView a, ConstView table, const PlanEntry* entries,
                          int count);

  /// For each r < b.rows: out[i][j] += a_rows[r][i] b[r][j].
  void (*add_outer_products)(View<double> out, const double* const* a_rows, ConstView b);

  static const GradientKernels& portable();
  static const GradientKernels& avx2();
  static const GradientKernels& avx512();
};

}  // namespace gromov
