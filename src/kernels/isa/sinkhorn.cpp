#include "kernels/sinkhorn.h"

#include "kernels/isa/power.h"
#include "kernels/isa/simd.h"

namespace gromov::GROMOV_ISA {
namespace {

/// Far enough from underflow that products with the scales stay normal numbers, which are fast.
constexpr double kLeastExponent = -500;

void gibbs_kernel(View<double> gibbs, ConstView cost, const double* row_potential,
                  const double* column_potential, double regularization) {
  const double scale = 1 / (regularization * kLn2);
  for (int i = 0; i < cost.rows; ++i) {
    for (int j = 0; j < gibbs.stride; j += kDoubleLanes) {
      const Doubles slack = load<Doubles>(cost[i] + j) - load<Doubles>(column_potential + j);
      const Doubles exponent = lesser((row_potential[i] - slack) * scale, Doubles{});
      const Doubles value = exponent > kLeastExponent ? exp2(exponent) : Doubles{};
      store(gibbs[i] + j, lane_numbers<Longs>() < cost.columns - j ? value : Doubles{});
    }
  }
}

double dot(const double* a, const double* b, std::ptrdiff_t padded_size) {
  Doubles sums[kRowPadding / kDoubleLanes] = {};
  for (int j = 0; j < padded_size; j += kRowPadding) {
    for (int k = 0; k < kRowPadding; k += kDoubleLanes) {
      sums[k / kDoubleLanes] += load<Doubles>(a + j + k) * load<Doubles>(b + j + k);
    }
  }
  const auto lane = [&](int k) { return sums[k / kDoubleLanes][k % kDoubleLanes]; };
  return ((lane(0) + lane(4)) + (lane(2) + lane(6))) + ((lane(1) + lane(5)) + (lane(3) + lane(7)));
}

void scale_rows(ConstView gibbs, const double* weights, const double* column_scale,
                double* row_scale, double* column_sum) {
  constexpr int kBand = 4;
  for (int j = 0; j < gibbs.stride; j += kDoubleLanes) store(column_sum + j, Doubles{});
  for (int first = 0; first < gibbs.rows; first += kBand) {
    const double* rows[kBand];
    double scales[kBand] = {};
    for (int k = 0; k < kBand; ++k) {
      rows[k] = gibbs[lesser(first + k, gibbs.rows - 1)];
      if (first + k >= gibbs.rows) continue;
      row_scale[first + k] = scales[k] =
          weights[first + k] / dot(rows[k], column_scale, gibbs.stride);
    }
    for (int j = 0; j < gibbs.stride; j += kDoubleLanes) {
      auto sum = load<Doubles>(column_sum + j);
      for (int k = 0; k < kBand; ++k) sum += scales[k] * load<Doubles>(rows[k] + j);
      store(column_sum + j, sum);
    }
  }
}

}  // namespace
}  // namespace gromov::GROMOV_ISA

const gromov::SinkhornKernels& gromov::SinkhornKernels::GROMOV_ISA() {
  static constexpr SinkhornKernels kTable{GROMOV_ISA::gibbs_kernel, GROMOV_ISA::scale_rows};
  return kTable;
}
