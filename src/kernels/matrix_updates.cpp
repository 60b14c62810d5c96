#include "kernels/matrix_updates.h"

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
void for_each_band(Grid& out, std::size_t terms, Threads threads, Add add) {
  const auto affordable = static_cast<int>((1 << 20) / (terms * out.columns() + 1));
  const int rows = padded(affordable + 1);
  if (rows >= out.rows()) return add(out.view(), 0);
  threads.for_bands(out.rows(), rows, [&](int begin, int end) {
    add(View<double>{out[begin], end - begin, out.columns(), out.view().stride}, begin);
  });
}

void add_outer_products(Grid& out, const double* const* a_rows, ConstView b, Threads threads) {
  const double operations = static_cast<double>(out.size()) * b.rows / 8;
  for_each_band(out, b.rows / 16 + 1, threads.worth(operations), [&](View<double> band, int first) {
    const double* band_rows[kPanelRows];
    for (int r = 0; r < b.rows && first > 0; ++r) band_rows[r] = a_rows[r] + first;
    kernels<GradientKernels>().add_outer_products(band, first > 0 ? band_rows : a_rows, b);
  });
}

}  // namespace

void copy_grid(Grid& to, const Grid& from, Threads threads) {
  threads = threads.worth(2 * static_cast<double>(from.size()));
  if (threads.count() == 1) return to.assign(from);
  to.reshape(from.rows(), from.columns());
  threads.for_bands(from.rows(), 64,
                    [&](int begin, int end) { std::copy(from[begin], from[end], to[begin]); });
}

void add_transposed_product(Grid& out, ConstView a, ConstView b, Threads threads) {
  for (int begin = 0; begin < a.rows; begin += kPanelRows) {
    const int rows = std::min(kPanelRows, a.rows - begin);
    const double* a_rows[kPanelRows];
    for (int r = 0; r < rows; ++r) a_rows[r] = a[begin + r];
    if (begin > 0) checkpoint();
    add_outer_products(out, a_rows, {b[begin], rows, b.columns, b.stride}, threads);
  }
}

void add_power_differences(Grid& out, ConstView a, ConstView b, std::span<const PlanEntry> entries,
                           double factor, double order, Threads threads) {
  constexpr std::size_t kEntriesAtATime = 128;
  for (std::size_t done = 0; done < entries.size(); done += kEntriesAtATime) {
    if (done > 0) checkpoint();
    const auto count = static_cast<int>(std::min(kEntriesAtATime, entries.size() - done));
    const double operations = static_cast<double>(out.size()) * count / 2;
    for_each_band(out, count, threads.worth(operations), [&](View<double> band, int first_row) {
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
    if (list_nonzeros(begin, panel_.rows(), a.columns)) {
      checkpoint();
      kernels<GradientKernels>().add_sparse_product(out.view(), panel_.view(), nonzeros_.data(),
                                                    std::ssize(nonzeros_), 1);
    } else {
      add_outer_products(out, &touched_[begin], panel_.view(), threads_);
    }
  }
}

/// Lists the nonzero entries of these touched rows, transposed, if they are few, as in an adjacency
/// matrix. Skipping the zeros changes no bit of a sum.
bool TripleProduct::list_nonzeros(int begin, int rows, int columns) {
  constexpr int kLeastColumns = 64;
  constexpr int kDenseSpeedUp = 10;
  if (columns < kLeastColumns) return false;
  nonzeros_.clear();
  for (int r = 0; r < rows; ++r) {
    const double* row = touched_[begin + r];
    for (int i = 0; i < columns; ++i) {
      if (row[i] != 0) nonzeros_.push_back({i, r, row[i]});
    }
    // The first few rows may be hubs.
    if (std::ssize(nonzeros_) * kDenseSpeedUp > std::int64_t{r + 5} * columns) return false;
  }
  return true;
}

void TripleProduct::add(Grid& out, double factor, ConstView a, const Grid& middle, ConstView b) {
  panel_.assign_zeros(middle.columns(), a.columns);
  add_transposed_product(panel_, middle.view(), a, threads_);
  for (double& value : panel_.values()) value *= factor;
  add_transposed_product(out, panel_.view(), b, threads_);
}

}  // namespace gromov
