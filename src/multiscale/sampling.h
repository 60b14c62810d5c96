#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/random.h"
#include "gromov/plan.h"

namespace gromov {

/// Finds the index at a given share of the total of some non-negative weights.
class Quantiles {
 public:
  template <class Weights>
  explicit Quantiles(const Weights& weights) : sums_(weights.begin(), weights.end()) {
    std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
  }

  double total() const { return sums_.back(); }

  /// For `share` in [0, 1]; an index of positive weight.
  int at(double share) const {
    const auto last = std::ranges::lower_bound(sums_, total());
    return static_cast<int>(std::upper_bound(sums_.begin(), last, share * total()) - sums_.begin());
  }

 private:
  std::vector<double> sums_;
};

/// One entry from each of `count` stretches of the plan of equal mass. Where the plan lists nearby
/// entries together, that covers it more evenly than independent draws.
inline Plan sample_evenly(const Plan& plan, int count, Random& random) {
  std::vector<double> masses(plan.size());
  std::ranges::transform(plan, masses.begin(), &PlanEntry::mass);
  const Quantiles quantiles(masses);
  Plan sample(count);
  for (int k = 0; k < count; ++k) {
    sample[k] = plan[quantiles.at((k + random.uniform()) / count)];
    sample[k].mass = 1.0 / count;
  }
  return sample;
}

}  // namespace gromov
