#pragma once

#include "base/cancellation.h"

namespace gromov {

/// Reports the progress of a search, whose number of steps is not known in advance.
class Pace {
 public:
  /// The work from now on takes the progress towards this share of the whole, in about so many
  /// steps.
  void head_for(double share, int steps) {
    goal_ = static_cast<int>(share * kTotal);
    steps_ = steps;
  }

  /// Covers a part of what is left, so it never passes the goal.
  void step() { progress_.advance(2 * (goal_ - progress_.done()) / (steps_ + 2)); }

 private:
  static constexpr int kTotal = 10'000;

  Progress progress_{kTotal};
  int goal_ = 0;
  int steps_ = 0;
};

}  // namespace gromov
