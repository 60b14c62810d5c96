#pragma once

#include <optional>
#include <span>

#include "gromov/gromov_wasserstein.h"
#include "gromov/match.h"

namespace gromov {

using MultiscaleResult = FgwResult;
using MultiscaleMatchResult = MatchResult;

/// Fused Gromov-Wasserstein between graphs of points, of edges with shortest paths, or of a matrix
/// of distances, in memory that grows with the nodes and not with their square. For
/// Gromov-Wasserstein set alpha to 1.
///
/// Each graph is cut into ever smaller parts. Many starts are tried on the largest parts, and the
/// best are refined to a sparse plan over all nodes. The cost depends neither on the order of the
/// two graphs nor on `n_jobs`. More effort can give a higher cost. Of the variants it takes `mass`
/// and `marginal_penalty`, though not together with `landmarks`, which are as in PairData.
MultiscaleResult multiscale_fused_gromov_wasserstein(const Graph& g, const Graph& h,
                                                     const FgwOptions& options = {},
                                                     int n_jobs = -1,
                                                     std::span<const Landmark> landmarks = {});

/// match() by the same method. Of the weights it heeds only which are 0.
MultiscaleMatchResult multiscale_match(const Graph& g, const Graph& h,
                                       const FgwOptions& options = {}, int n_jobs = -1,
                                       std::span<const Landmark> landmarks = {});

}  // namespace gromov
