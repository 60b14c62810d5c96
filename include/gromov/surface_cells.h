#pragma once

#include <vector>

#include "gromov/matrix.h"

namespace gromov {

struct SurfaceCells {
  std::vector<int> sites{};  ///< The vertex at the centre of each cell.
  std::vector<int> cells{};  ///< For each vertex, its cell, or -1 if no path leads to a site.
};

/// Cuts a mesh into at most `count` cells of about one width. Each site is the vertex that is
/// farthest from those before it, and each vertex belongs to the nearest site. Distances run along
/// the edges, which are the rows of `ends` and are straight. It takes about n log(count) steps.
SurfaceCells surface_cells(const MatrixRef& points, const LabelMatrix& ends, int count);

}  // namespace gromov
