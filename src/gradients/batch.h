#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "base/cancellation.h"
#include "base/checks.h"
#include "base/parallel.h"

namespace gromov {

/// solve(pair) for each pair, on threads. A refusal names its pair if there are several.
template <class Pair, class Solve>
auto solve_each(std::span<const Pair> pairs, int n_jobs, Solve solve) {
  const auto count = std::ssize(pairs);
  std::vector<std::invoke_result_t<Solve, const Pair&>> results(count);
  Progress progress(count);
  parallel_for(count, worker_count(n_jobs, count), [&](std::int64_t k, int) {
    try {
      results[k] = solve(pairs[k]);
    } catch (const std::invalid_argument& error) {
      if (count == 1) throw;
      refuse("pair ", k, ": ", error.what());
    }
    progress.advance();
  });
  return results;
}

}  // namespace gromov
