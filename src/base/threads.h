#pragma once

#include <algorithm>

#include "base/cancellation.h"
#include "base/parallel.h"

namespace gromov {

/// The threads that one solve may use. Tasks are cut by the problem alone and write apart, so no
/// result depends on their number. With one thread nothing is started or allocated.
class Threads {
 public:
  Threads() = default;

  /// See worker_count().
  static Threads up_to(int n_jobs) { return Threads(worker_count(n_jobs, 1 << 20)); }

  int count() const { return count_; }

  /// As many of them as pay for their start on work of about this many processor cycles.
  Threads worth(double cycles) const {
    return Threads(static_cast<int>(std::clamp<double>(cycles / kCyclesPerThread, 1, count_)));
  }

  /// Calls body(task, worker) for each task, in any order. `worker` is below count().
  template <class Body>
  void for_each(int tasks, Body body) const {
    if (std::min(tasks, count_) > 1) {
      return parallel_for(tasks, std::min(tasks, count_), [&](std::int64_t task, int worker) {
        body(static_cast<int>(task), worker);
      });
    }
    for (int task = 0; task < tasks; ++task) {
      if (task > 0) checkpoint();
      body(task, 0);
    }
  }

  /// Calls body(begin, end) for the bands of `band` items that make up [0, size).
  template <class Body>
  void for_bands(int size, int band, Body body) const {
    for_each((size + band - 1) / band,
             [&](int task, int) { body(task * band, std::min(size, (task + 1) * band)); });
  }

 private:
  /// Starting and joining a thread takes about a fifth of this.
  static constexpr double kCyclesPerThread = 1e6;

  explicit Threads(int count) : count_(count) {}

  int count_ = 1;
};

}  // namespace gromov
