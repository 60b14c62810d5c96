#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/random.h"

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

/// In order, one index from each of `count` stretches of equal weight. Where nearby items are
/// listed together, that covers them more evenly than independent draws.
template <class Weights>
std::vector<int> draw_evenly(const Weights& weights, int count, Random& random) {
  const Quantiles quantiles(weights);
  std::vector<int> drawn(count);
  for (int k = 0; k < count; ++k) drawn[k] = quantiles.at((k + random.uniform()) / count);
  return drawn;
}

}  // namespace gromov
