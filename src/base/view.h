#pragma once

#include <cstddef>

namespace gromov {

/// Vector loops read and write rows in whole groups of this many doubles.
inline constexpr int kRowPadding = 8;

/// A row-major matrix that someone else owns. Plain data, so that kernels can take it.
template <class Value>
struct View {
  Value* data = nullptr;
  int rows = 0;
  int columns = 0;
  std::ptrdiff_t stride = 0;

  [[gnu::always_inline]] Value* operator[](std::ptrdiff_t row) const { return data + row * stride; }
  [[gnu::always_inline]] operator View<const Value>() const {
    return {data, rows, columns, stride};
  }
};

using ConstView = View<const double>;

}  // namespace gromov
