#pragma once

// The gradient kernels, cut into pieces that fit the cache and can be interrupted.

#include <span>
#include <vector>

#include "base/grid.h"
#include "base/threads.h"
#include "gromov/plan.h"

namespace gromov {

/// For each entry (k, l, t): out[i][j] += factor t |a[k][i] - b[l][j]|^order.
void add_power_differences(Grid& out, ConstView a, ConstView b, std::span<const PlanEntry> entries,
                           double factor, double order, Threads threads = {});

/// out[i][j] += factor sum_k |a[k][i] - b[k][j]|^order over the first `rows` rows.
void add_column_distances(Grid& out, const Grid& a, const Grid& b, int rows, double factor,
                          double order);

/// to = from. Large matrices are bound by their memory, which threads bring in side by side.
void copy_grid(Grid& to, const Grid& from, Threads threads);

/// out += a^T b
void add_transposed_product(Grid& out, ConstView a, ConstView b, Threads threads = {});

/// out += factor a^T middle b, with scratch memory that it keeps.
class TripleProduct {
 public:
  explicit TripleProduct(Threads threads) : threads_(threads) {}

  /// Only the rows that `middle` touches cost a dense product.
  void add(Grid& out, double factor, ConstView a, std::span<const PlanEntry> middle, ConstView b);
  void add(Grid& out, double factor, ConstView a, const Grid& middle, ConstView b);

 private:
  bool list_nonzeros(int begin, int rows, int columns);

  Threads threads_;
  Grid panel_;
  Plan panel_entries_;
  Plan nonzeros_;
  std::vector<int> rank_;               ///< By row of a: its place among the touched ones.
  std::vector<const double*> touched_;  ///< Those rows.
};

}  // namespace gromov
