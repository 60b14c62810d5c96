#include "transport/quasi_newton.h"

#include <algorithm>

#include "kernels/dense_plan.h"
#include "kernels/dispatch.h"

namespace gromov {

void QuasiNewton::restart(int size) {
  steps_.reshape(kMemory, size);
  falls_.reshape(kMemory, size);
  learnt_ = 0;
}

void QuasiNewton::learn(const std::vector<double>& step, const std::vector<double>& before,
                        const std::vector<double>& after) {
  const auto dot = [&](const std::vector<double>& gradient) {
    return kernels<DensePlanKernels>().inner_product(step.data(), gradient.data(),
                                                     steps_.columns());
  };
  const double slope = dot(before);
  const double curvature = slope - dot(after);
  if (!(curvature > 1e-6 * slope + 1e-100)) return;
  const int row = learnt_ % kMemory;
  std::ranges::copy(step, steps_[row]);
  std::ranges::transform(before, after, falls_[row], std::minus{});
  curvatures_[row] = curvature;
  learnt_ = row + 1 + (learnt_ >= kMemory ? kMemory : 0);
}

void QuasiNewton::propose(const std::vector<double>& gradient, const std::vector<double>& diagonal,
                          std::vector<double>& step) const {
  const auto& loops = kernels<DensePlanKernels>();
  const int size = steps_.columns();
  const int oldest = std::max(0, learnt_ - kMemory);
  std::array<double, kMemory> shares{};
  step = gradient;
  for (int k = learnt_ - 1; k >= oldest; --k) {
    const int row = k % kMemory;
    shares[row] = loops.inner_product(steps_[row], step.data(), size) / curvatures_[row];
    loops.add_multiple(step.data(), -shares[row], falls_[row], size);
  }
  std::ranges::transform(step, diagonal, step.begin(), std::multiplies{});
  for (int k = oldest; k < learnt_; ++k) {
    const int row = k % kMemory;
    const double taken = loops.inner_product(falls_[row], step.data(), size) / curvatures_[row];
    loops.add_multiple(step.data(), shares[row] - taken, steps_[row], size);
  }
}

}  // namespace gromov
