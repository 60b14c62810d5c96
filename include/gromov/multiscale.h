#pragma once

#include <optional>

#include "gromov/gromov_wasserstein.h"

namespace gromov {

struct MultiscaleResult : FgwResult {
  /// Set if and only if `cost` is an estimate of the plan's cost, rather than summed in full.
  std::optional<double> standard_error{};
};

/// Fused Gromov-Wasserstein between graphs of points, or of edges with shortest paths, in memory
/// that grows with the nodes and not with their square. For Gromov-Wasserstein set alpha to 1.
///
/// Each graph is cut into parts, the dense solver matches their representatives, and that match is
/// refined to a sparse plan over all nodes, with the graphs' weights as marginals. The cost does
/// not depend on the order of the two graphs. More effort can give a higher cost. Refuses variants.
MultiscaleResult multiscale_fused_gromov_wasserstein(const Graph& g, const Graph& h,
                                                     const FgwOptions& options = {});

}  // namespace gromov
