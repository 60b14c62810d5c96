#pragma once

#include <memory>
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

/// Graphs that are prepared once for many calls of nearest(), whose answers it gives. Immutable,
/// and cheap to copy. It keeps a few numbers for each node, and no structure matrices.
class GraphIndex {
 public:
  /// What the options leave open, such as the feature metric, is settled by these graphs.
  explicit GraphIndex(std::span<const Graph> graphs, const PairwiseOptions& options = {});

  /// An index with these graphs after the present ones, which are not prepared again.
  GraphIndex with(std::span<const Graph> graphs, int n_jobs = -1) const;

  Index size() const;

  NearestResult nearest(std::span<const Graph> queries, int k, int n_jobs = -1) const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace gromov
