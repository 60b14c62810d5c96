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
template <class Value>
class GridOf {
 public:
  /// Changes the shape and leaves the values, padding included, unspecified.
  void reshape(int rows, int columns) {
    view_ = {view_.data, rows, columns, padded(columns)};
    if (size() <= capacity_) return;
    storage_.reset();
    capacity_ = 0;
    storage_.reset(new (kAlignment) Value[size()]);
    capacity_ = size();
    view_.data = storage_.get();
  }

  void assign_zeros(int rows, int columns) {
    reshape(rows, columns);
    std::fill_n(view_.data, size(), Value{});
  }

  void assign(const GridOf& other) {
    reshape(other.rows(), other.columns());
    std::copy_n(other[0], size(), view_.data);
  }

  int rows() const { return view_.rows; }
  int columns() const { return view_.columns; }
  /// The number of values, padding included.
  std::size_t size() const { return view_.rows * view_.stride; }
  Value* operator[](int row) { return view_[row]; }
  const Value* operator[](int row) const { return view_[row]; }
  std::span<Value> values() { return {view_.data, size()}; }
  View<Value> view() { return view_; }
  View<const Value> view() const { return view_; }

 private:
  static constexpr std::align_val_t kAlignment{kRowPadding * sizeof(double)};
  struct Free {
    void operator()(Value* values) const { ::operator delete[](values, kAlignment); }
  };

  std::unique_ptr<Value[], Free> storage_;
  std::size_t capacity_ = 0;
  View<Value> view_;
};

using Grid = GridOf<double>;
using FloatGrid = GridOf<float>;

}  // namespace gromov
