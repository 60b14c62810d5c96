#include "kernels/links.h"

#include "kernels/isa/floats.h"

namespace gromov::GROMOV_ISA {
namespace {

/// Low enough to count as 0, and high enough that no product is subnormal, which is slow.
constexpr float kLeastExponent = -40;

template <int kGroups>
void sum_strips(float* out, View<const float> matrix, const float* scales, const Link* links,
                int count, int column) {
  for (; column + kGroups * kFloatLanes <= matrix.stride; column += kGroups * kFloatLanes) {
    Floats sums[kGroups] = {};
    for (const Link* link = links; link != links + count; ++link) {
      const float factor = link->value * scales[link->node];
      const float* row = matrix[link->node] + column;
#pragma GCC unroll 8
      for (int k = 0; k < kGroups; ++k) sums[k] += factor * load<Floats>(row + k * kFloatLanes);
    }
    for (int k = 0; k < kGroups; ++k) store(out + column + k * kFloatLanes, sums[k]);
  }
  if constexpr (kGroups > 1) sum_strips<kGroups / 2>(out, matrix, scales, links, count, column);
}

void sum_linked_rows(float* out, View<const float> matrix, const float* scales, const Link* links,
                     int count) {
  sum_strips<8>(out, matrix, scales, links, count, 0);
}

void exponentiate(View<float> plan, View<const float> scores, const float* potentials) {
  const int last = static_cast<int>(plan.stride) - kFloatLanes;
  const FloatBits is_column = lane_numbers<FloatBits>() < plan.columns - last;
  for (int i = 0; i < plan.rows; ++i) {
    const auto exponent = [&](int j) {
      return load<Floats>(scores[i] + j) + load<Floats>(potentials + j);
    };
    Floats highest = is_column ? exponent(last) : broadcast<Floats>(-__builtin_inff());
    for (int j = 0; j < last; j += kFloatLanes) highest = greater(highest, exponent(j));
    const float shift = least_lane(-highest);
    const auto power = [&](int j) {
      return rough_exp2(greater(exponent(j) + shift, broadcast<Floats>(kLeastExponent)));
    };
    for (int j = 0; j < last; j += kFloatLanes) store(plan[i] + j, power(j));
    store(plan[i] + last, is_column ? power(last) : Floats{});
  }
}

void scale_rows(View<const float> plan, const float* weights, const float* column_scales,
                float* row_scales, float* column_sums) {
  constexpr int kBand = 4;
  for (int j = 0; j < plan.stride; j += kFloatLanes) store(column_sums + j, Floats{});
  for (int first = 0; first < plan.rows; first += kBand) {
    const float* rows[kBand];
    for (int k = 0; k < kBand; ++k) rows[k] = plan[lesser(first + k, plan.rows - 1)];
    Floats sums[kBand] = {};
    for (int j = 0; j < plan.stride; j += kFloatLanes) {
      const auto scale = load<Floats>(column_scales + j);
      for (int k = 0; k < kBand; ++k) sums[k] += load<Floats>(rows[k] + j) * scale;
    }
    float scales[kBand] = {};
    for (int k = 0; k < kBand && first + k < plan.rows; ++k) {
      row_scales[first + k] = scales[k] = weights[first + k] / lane_sum(sums[k]);
    }
    for (int j = 0; j < plan.stride; j += kFloatLanes) {
      auto sum = load<Floats>(column_sums + j);
      for (int k = 0; k < kBand; ++k) sum += scales[k] * load<Floats>(rows[k] + j);
      store(column_sums + j, sum);
    }
  }
}

void take_logarithms(float* values, int count) {
  for (int k = 0; k < count; k += kFloatLanes)
    store(values + k, rough_log2(load<Floats>(values + k)));
}

}  // namespace
}  // namespace gromov::GROMOV_ISA

const gromov::LinkKernels& gromov::LinkKernels::GROMOV_ISA() {
  static constexpr LinkKernels kTable{GROMOV_ISA::sum_linked_rows, GROMOV_ISA::exponentiate,
                                      GROMOV_ISA::scale_rows, GROMOV_ISA::take_logarithms};
  return kTable;
}
