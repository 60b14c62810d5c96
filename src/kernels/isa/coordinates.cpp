#include "kernels/coordinates.h"

#include "kernels/isa/floats.h"

namespace gromov::GROMOV_ISA {
namespace {

struct Product {
  [[gnu::always_inline]] static Floats of(float a, Floats b) { return a * b; }
};
struct SquaredGap {
  [[gnu::always_inline]] static Floats of(float a, Floats b) { return (a - b) * (a - b); }
};
struct AbsoluteGap {
  [[gnu::always_inline]] static Floats of(float a, Floats b) {
    return Floats(FloatBits(a - b) & INT32_MAX);
  }
};

template <class Term, int kRows, int kGroups>
void sum_tile(View<float> out, StridedFloats a, View<const float> b, int row, int column) {
  Floats sums[kRows][kGroups] = {};
  for (int k = 0; k < b.rows; ++k) {
    for (int g = 0; g < kGroups; ++g) {
      Floats values;
      __builtin_memcpy(&values, b[k] + column + g * kFloatLanes, sizeof values);
      for (int i = 0; i < kRows; ++i) {
        sums[i][g] += Term::of(a.data[(row + i) * a.row_step + k * a.column_step], values);
      }
    }
  }
  for (int i = 0; i < kRows; ++i) {
    for (int g = 0; g < kGroups; ++g) store(out[row + i] + column + g * kFloatLanes, sums[i][g]);
  }
}

template <class Term, int kRows>
void sum_rows(View<float> out, StridedFloats a, View<const float> b, int row) {
  int column = 0;
  for (; column + kFloatLanes < out.columns; column += 2 * kFloatLanes) {
    sum_tile<Term, kRows, 2>(out, a, b, row, column);
  }
  if (column < out.columns) sum_tile<Term, kRows, 1>(out, a, b, row, column);
}

template <class Term>
void sum_terms(View<float> out, StridedFloats a, View<const float> b) {
  int row = 0;
  for (; row + 4 <= out.rows; row += 4) sum_rows<Term, 4>(out, a, b, row);
  for (; row < out.rows; ++row) sum_rows<Term, 1>(out, a, b, row);
}

constexpr CoordinateKernels kTable{sum_terms<Product>, sum_terms<SquaredGap>,
                                   sum_terms<AbsoluteGap>};

}  // namespace
}  // namespace gromov::GROMOV_ISA

const gromov::CoordinateKernels& gromov::CoordinateKernels::GROMOV_ISA() {
  return GROMOV_ISA::kTable;
}
