#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>

#include "base/view.h"

namespace gromov {

constexpr int padded(int columns) {
  return (columns + kRowPadding - 1) / kRowPadding * kRowPadding;
}

/// A matrix for the vector loops: rows are aligned and padded to kRowPadding. It keeps its memory
/// when it shrinks, so a solver that is reused stops allocating.
class Grid {
 public:
  /// Changes the shape and leaves the values, padding included, unspecified.
  void reshape(int rows, int columns) {
    view_ = {view_.data, rows, columns, padded(columns)};
    if (size() <= capacity_) return;
    storage_.reset();
    capacity_ = 0;
    storage_.reset(new (kAlignment) double[size()]);
    capacity_ = size();
    view_.data = storage_.get();
  }

  void assign_zeros(int rows, int columns) {
    reshape(rows, columns);
    std::fill_n(view_.data, size(), 0.0);
  }

  void assign(const Grid& other) {
    reshape(other.rows(), other.columns());
    std::copy_n(other[0], size(), view_.data);
  }

  int rows() const { return view_.rows; }
  int columns() const { return view_.columns; }
  /// The number of values, padding included.
  std::size_t size() const { return view_.rows * view_.stride; }
  double* operator[](int row) { return view_[row]; }
  const double* operator[](int row) const { return view_[row]; }
  std::span<double> values() { return {view_.data, size()}; }
  View<double> view() { return view_; }
  ConstView view() const { return view_; }

 private:
  static constexpr std::align_val_t kAlignment{kRowPadding * sizeof(double)};
  struct Free {
    void operator()(double* values) const { ::operator delete[](values, kAlignment); }
  };

  std::unique_ptr<double[], Free> storage_;
  std::size_t capacity_ = 0;
  View<double> view_;
};

}  // namespace gromov
