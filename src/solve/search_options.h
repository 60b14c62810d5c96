#pragma once

#include <cstdint>
#include <optional>

#include "base/checks.h"
#include "gromov/gromov_wasserstein.h"
#include "problem/prepare.h"

namespace gromov {

/// How a minimum is searched for. None of it changes what a plan costs.
struct SearchOptions {
  Effort effort = Effort::balanced;
  std::uint64_t seed = 0;
  int max_iterations = 0;             ///< Per descent.
  std::optional<double> tolerance{};  ///< By default, each descent has its own.

  SearchOptions at(Effort other) const {
    SearchOptions changed = *this;
    changed.effort = other;
    return changed;
  }

  /// What this search reads of a prepared graph.
  Summaries summaries() const {
    return effort == Effort::fast ? Summaries::none : Summaries::profiles;
  }
};

inline SearchOptions resolve_search(const FgwOptions& options) {
  require(options.max_iterations >= 1, "max_iterations must be at least 1, not ",
          options.max_iterations);
  const double tolerance = options.tolerance.value_or(0);
  require(tolerance >= 0 && tolerance < 1, "tolerance must be at least 0 and below 1, not ",
          tolerance);
  return {options.effort, options.seed, options.max_iterations, options.tolerance};
}

}  // namespace gromov
