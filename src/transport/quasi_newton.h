#pragma once

#include <array>
#include <vector>

#include "base/grid.h"

namespace gromov {

/// L-BFGS for a concave function: what the last few steps have shown of its curvature. Vectors are
/// padded with 0.
class QuasiNewton {
 public:
  /// Forgets all steps.
  void restart(int size);

  /// A step, and the gradients before and after it.
  void learn(const std::vector<double>& step, const std::vector<double>& before,
             const std::vector<double>& after);

  /// The step to the estimated maximum. `diagonal` is the inverse curvature where nothing was
  /// learnt.
  void propose(const std::vector<double>& gradient, const std::vector<double>& diagonal,
               std::vector<double>& step) const;

 private:
  static constexpr int kMemory = 8;

  Grid steps_;
  Grid falls_;  ///< Of the gradient, in each step.
  std::array<double, kMemory> curvatures_{};
  int learnt_ = 0;  ///< Step k is in row k modulo kMemory.
};

}  // namespace gromov
