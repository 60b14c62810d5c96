#pragma once

#include "gromov/gromov_wasserstein.h"

namespace gromov::multiscale {

/// What an effort may spend.
struct Budget {
  int dense_nodes;  ///< Graphs up to this size go to the dense solver whole.
  int references;
  int rank;
  int starts;
  /// The candidates at a level, times its parts, are at most this many. One always stays.
  int carried_parts;
  int block_size;  ///< At the last level.
  int passes;      ///< The most at a level of a large graph. Smaller graphs may take more.
  int anchors;     ///< A multiple of kRowBatch.
  int anchored_rounds;
};

inline Budget budget_for(Effort effort) {
  if (effort == Effort::fast) return {128, 96, 24, 48, 1500, 128, 4, 32, 3};
  if (effort == Effort::balanced) return {400, 192, 40, 128, 8000, 128, 6, 64, 4};
  return {800, 384, 80, 512, 40'000, 256, 12, 128, 12};
}

}  // namespace gromov::multiscale
