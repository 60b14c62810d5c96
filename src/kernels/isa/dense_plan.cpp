#include "kernels/dense_plan.h"

#include "base/view.h"
#include "kernels/isa/ordered_sum.h"
#include "kernels/isa/power.h"

namespace gromov::GROMOV_ISA {
namespace {

constexpr int kVectors = kRowPadding / kDoubleLanes;

/// Calls add(position, part), where `part` is the partial sum that the position belongs to.
template <class Add>
[[gnu::always_inline]] inline void for_each_vector(int count, Add add) {
  for (int k = 0; k < count; k += kRowPadding) {
#pragma GCC unroll 4
    for (int part = 0; part < kVectors; ++part) add(k + part * kDoubleLanes, part);
  }
}

double inner_product(const double* a, const double* b, int count) {
  Doubles sums[kVectors] = {};
  for_each_vector(
      count, [&](int k, int part) { sums[part] += load<Doubles>(a + k) * load<Doubles>(b + k); });
  return sum_of_eight(sums);
}

void add_multiple(double* sum, double factor, const double* term, int count) {
  for_each_vector(count, [=](int k, int) {
    store(sum + k, load<Doubles>(sum + k) + factor * load<Doubles>(term + k));
  });
}

double negative_entropy(const double* plan, int count) {
  Doubles sums[kVectors] = {};
  for_each_vector(count, [&](int k, int part) {
    const auto mass = load<Doubles>(plan + k);
    sums[part] += mass * log2(mass + 1e-300);
  });
  return kLn2 * sum_of_eight(sums);
}

PlanGap subtract_plan(double* target, const double* plan, const double* other, int count) {
  Doubles distances[kVectors] = {};
  Doubles divergences[kVectors] = {};
  Doubles trends[kVectors] = {};
  for_each_vector(count, [&](int k, int part) {
    const auto from = load<Doubles>(plan + k);
    const auto to = load<Doubles>(target + k);
    const Doubles change = to - from;
    store(target + k, change);
    distances[part] += absolute(change);
    // x log(x / y) - x + y >= 3 (x - y)^2 / (2 x + 4 y), as in the proof of Pinsker's inequality.
    divergences[part] += change * (change / (from + 2 * to + 1e-100));
    trends[part] += change * load<Doubles>(other + k);
  });
  return {sum_of_eight(distances), 1.5 * sum_of_eight(divergences), sum_of_eight(trends)};
}

}  // namespace
}  // namespace gromov::GROMOV_ISA

const gromov::DensePlanKernels& gromov::DensePlanKernels::GROMOV_ISA() {
  static constexpr DensePlanKernels kTable{GROMOV_ISA::inner_product, GROMOV_ISA::add_multiple,
                                           GROMOV_ISA::negative_entropy, GROMOV_ISA::subtract_plan};
  return kTable;
}
