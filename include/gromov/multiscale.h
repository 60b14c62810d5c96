#pragma once

#include <optional>
#include <span>

#include "gromov/gromov_wasserstein.h"
#include "gromov/match.h"

namespace gromov {

using MultiscaleResult = FgwResult;
using MultiscaleMatchResult = MatchResult;

/// fused_gromov_wasserstein() with Method::multiscale.
inline FgwResult multiscale_fused_gromov_wasserstein(const Graph& g, const Graph& h,
                                                     FgwOptions options = {}, int n_jobs = -1,
                                                     std::span<const Landmark> landmarks = {}) {
  options.method = Method::multiscale;
  return fused_gromov_wasserstein(g, h, options,
                                  {.landmarks = {landmarks.begin(), landmarks.end()}}, n_jobs);
}

/// match() with Method::multiscale. Of the weights it heeds only which are 0.
inline MatchResult multiscale_match(const Graph& g, const Graph& h, FgwOptions options = {},
                                    int n_jobs = -1, std::span<const Landmark> landmarks = {}) {
  options.method = Method::multiscale;
  return match(g, h, options, {}, n_jobs, landmarks);
}

}  // namespace gromov
