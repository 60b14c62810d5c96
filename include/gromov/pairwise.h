#pragma once

#include <span>

#include "gromov/gromov_wasserstein.h"

namespace gromov {

struct PairwiseOptions {
  FgwOptions fgw{};
  int n_jobs = -1;  ///< Threads: -1 for all cores, -2 for all but one. No result depends on it.
};

struct PairwiseResult {
  Matrix cost;
  Matrix distance;
  MatrixOf<bool> converged;
};

/// fused_gromov_wasserstein() for every two of `graphs`, with the same bits.
PairwiseResult pairwise(std::span<const Graph> graphs, const PairwiseOptions& options = {});

/// The same with a row for each of `graphs` and a column for each of `others`.
PairwiseResult pairwise(std::span<const Graph> graphs, std::span<const Graph> others,
                        const PairwiseOptions& options = {});

struct NearestResult {
  /// A row per query, nearest first; of equal costs the lower index comes first.
  MatrixOf<std::int64_t> indices;
  Matrix cost;
  Matrix distance;
  std::int64_t solves = 0;  ///< The pairs that no bound ruled out.
};

/// The k least entries in each row of pairwise(queries, graphs), without solving the pairs whose
/// lower bound rules them out.
NearestResult nearest(std::span<const Graph> queries, std::span<const Graph> graphs, int k,
                      const PairwiseOptions& options = {});

/// The same for each of `graphs` among the others.
NearestResult nearest(std::span<const Graph> graphs, int k, const PairwiseOptions& options = {});

}  // namespace gromov
