#pragma once

#include <cstdint>
#include <vector>

#include "base/view.h"
#include "solve/exact/plan_sum.h"

namespace gromov {

/// A plan kept as a weighted mean of other plans, so that a step can take weight from the worst.
class Mixture {
 public:
  struct Part {
    Plan plan;
    double weight = 0;
    std::uint64_t hash = 0;
  };

  void assign(const Plan& plan);

  /// The index of the part with the highest inner product with `gradient`.
  int worst(ConstView gradient) const;
  const Part& operator[](int index) const { return parts_[index]; }

  /// Moves weight, at most all that it has, from a part to a vertex.
  void shift(int from, const Plan& vertex, double weight);

  /// Adds the parts up, and keeps the sum as the only one.
  void collapse(PlanSum& add_plans);

 private:
  /// Those past `size_` are unused, and keep their memory.
  std::vector<Part> parts_;
  int size_ = 0;
  Plan sum_;
};

}  // namespace gromov
