#pragma once

#include <span>

#include "gromov/pairwise.h"

/// For a matrix that is computed in parts, by calling pairwise() on parts of the two lists. In both
/// functions `others` is empty if there is one list.
namespace gromov {

struct TileOptions {
  /// With every default filled in that pairwise() takes from the graphs. Under these options each
  /// part has the bits that it has in the whole.
  FgwOptions fgw{};
  bool is_symmetric = false;  ///< Whether the lower triangle says all.
};

/// Checks the options against all graphs, as pairwise() does.
TileOptions tile_options(std::span<const Graph> graphs, std::span<const Graph> others,
                         const FgwOptions& options = {});

/// The number of threads that `n_jobs` stands for. Throws unless there is memory for each of them
/// to solve a tile of `rows` x `columns` pairs.
int tile_threads(std::span<const Graph> graphs, std::span<const Graph> others, Index rows,
                 Index columns, int n_jobs = -1, const FgwOptions& options = {});

}  // namespace gromov
