#pragma once

#include <vector>

#include "base/threads.h"
#include "gromov/multiscale.h"
#include "multiscale/renumber.h"
#include "solve/search_options.h"

namespace gromov::multiscale {

/// One call, checked.
struct Request {
  Objective objective;
  Variant variant;
  SearchOptions search;
  Threads threads;
  /// Whether each node of the smaller graph is to get its own of the larger, whatever their
  /// weights.
  bool is_matching = false;
  std::vector<Landmark> landmarks{};  ///< For solve(), in the new numbering.
};

/// The plan is in the new numbering, and sorted.
MultiscaleResult solve(const RenumberedGraph& rows, const RenumberedGraph& columns,
                       const Request& request);

}  // namespace gromov::multiscale
