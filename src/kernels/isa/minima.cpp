#include "kernels/minima.h"

#include "kernels/isa/simd.h"

namespace gromov::GROMOV_ISA {
namespace {

void minima_of_rows(ConstView cost, double* least) {
  const int last = (cost.columns - 1) / kDoubleLanes * kDoubleLanes;
  const Longs is_inside = lane_numbers<Longs>() < cost.columns - last;
  for (int i = 0; i < cost.rows; ++i) {
    Doubles values =
        is_inside ? load<Doubles>(cost[i] + last) : broadcast<Doubles>(__builtin_inf());
    for (int j = 0; j < last; j += kDoubleLanes) {
      values = lesser(values, load<Doubles>(cost[i] + j));
    }
    least[i] = least_lane(values);
  }
}

void minima_of_columns(ConstView cost, const double* row_offsets, double* least,
                       std::int64_t* row) {
  constexpr int kVectors = kRowPadding / kDoubleLanes;
  for (int j = 0; j < cost.columns; j += kRowPadding) {
    Doubles best[kVectors];
    Longs place[kVectors] = {};
    for (Doubles& values : best) values = broadcast<Doubles>(__builtin_inf());
    Longs current{};
    for (int i = 0; i < cost.rows; ++i, current += 1) {
      for (int v = 0; v < kVectors; ++v) {
        const Doubles values = load<Doubles>(cost[i] + j + v * kDoubleLanes) - row_offsets[i];
        place[v] = values < best[v] ? current : place[v];
        best[v] = lesser(best[v], values);
      }
    }
    for (int v = 0; v < kVectors; ++v) {
      store(least + j + v * kDoubleLanes, best[v]);
      store(row + j + v * kDoubleLanes, place[v]);
    }
  }
}

}  // namespace
}  // namespace gromov::GROMOV_ISA

const gromov::MinimaKernels& gromov::MinimaKernels::GROMOV_ISA() {
  static constexpr MinimaKernels kTable{GROMOV_ISA::minima_of_rows, GROMOV_ISA::minima_of_columns};
  return kTable;
}
