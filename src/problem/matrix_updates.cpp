#include "problem/matrix_updates.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/cancellation.h"
#include "kernels/dispatch.h"
#include "kernels/gradient.h"

namespace gromov {
namespace {

/// Outer products that are added at a time: their rows stay in the cache.
constexpr int kPanelRows = GradientKernels::kMaxTerms;

/// Calls add(band, first_row) on bands of `out` that are each a few milliseconds of work at most.
template <class Add>
void for_each_band(Grid& out, std::size_t terms, Add add) {
  const auto affordable = static_cast<int>((1 << 20) / (terms * out.columns() + 1));
  const int rows = padded(affordable + 1);
  for (int begin = 0; begin < out.rows(); begin += rows) {
    if (rows < out.rows()) checkpoint();
    add(View<double>{out[begin], std::min(rows, out.rows() - begin), out.columns(),
                     out.view().stride},
        begin);
  }
}

/// Moves the pointers in `a_rows`.
void add_outer_products(Grid& out, const double** a_rows, ConstView b) {
  for_each_band(out, b.rows / 64 + 1, [&](View<double> band, int) {
    kernels<GradientKernels>().add_outer_products(band, a_rows, b);
    for (int r = 0; r < b.rows; ++r) a_rows[r] += band.rows;
  });
}

/// out += a^T b
void add_transposed_product(Grid& out, ConstView a, ConstView b) {
  for (int begin = 0; begin < a.rows; begin += kPanelRows) {
    const int rows = std::min(kPanelRows, a.rows - begin);
    const double* a_rows[kPanelRows];
    for (int r = 0; r < rows; ++r) a_rows[r] = a[begin + r];
    add_outer_products(out, a_rows, {b[begin], rows, b.columns, b.stride});
  }
}

}  // namespace

void add_power_differences(Grid& out, ConstView a, ConstView b, std::span<const PlanEntry> entries,
                           double factor, double order) {
  constexpr std::size_t kEntriesAtATime = 128;
  for (std::size_t done = 0; done < entries.size(); done += kEntriesAtATime) {
    if (done > 0) checkpoint();
    const auto count = static_cast<int>(std::min(kEntriesAtATime, entries.size() - done));
    for_each_band(out, count, [&](View<double> band, int first_row) {
      const ConstView a_band{a.data + first_row, a.rows, band.rows, a.stride};
      kernels<GradientKernels>().add_power_differences(band, a_band, b, &entries[done], count,
                                                       factor, order);
    });
  }
}

void add_column_distances(Grid& out, const Grid& a, const Grid& b, int rows, double factor,
                          double order) {
  std::array<PlanEntry, 32> diagonal;
  for (int done = 0; done < rows; done += diagonal.size()) {
    const int count = std::min<int>(diagonal.size(), rows - done);
    for (int k = 0; k < count; ++k) diagonal[k] = {done + k, done + k, 1};
    add_power_differences(out, a.view(), b.view(), std::span(diagonal).first(count), factor, order);
  }
}

void TripleProduct::add(Grid& out, double factor, ConstView a, std::span<const PlanEntry> middle,
                        ConstView b) {
  // The touched rows are numbered, and each panel takes kPanelRows of them.
  rank_.assign(a.rows, 0);
  for (const PlanEntry& entry : middle) rank_[entry.row] = 1;
  touched_.resize(a.rows);
  int touched = 0;
  for (int row = 0; row < a.rows; ++row) {
    touched_[touched] = a[row];
    touched += std::exchange(rank_[row], touched);
  }

  panel_entries_.resize(middle.size());
  for (int begin = 0; begin < touched; begin += kPanelRows) {
    int count = 0;
    for (const auto [row, column, mass] : middle) {
      panel_entries_[count] = {rank_[row] - begin, column, mass};
      count += static_cast<unsigned>(rank_[row] - begin) < kPanelRows ? 1 : 0;
    }
    panel_.assign_zeros(std::min(kPanelRows, touched - begin), b.columns);
    kernels<GradientKernels>().add_sparse_product(panel_.view(), b, panel_entries_.data(), count,
                                                  factor);
    add_outer_products(out, &touched_[begin], panel_.view());
  }
}

void TripleProduct::add(Grid& out, double factor, ConstView a, const Grid& middle, ConstView b) {
  panel_.assign_zeros(middle.columns(), a.columns);
  add_transposed_product(panel_, middle.view(), a);
  for (double& value : panel_.values()) value *= factor;
  add_transposed_product(out, panel_.view(), b);
}

}  // namespace gromov
