#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/grid.h"
#include "base/threads.h"

namespace gromov {

/// Points cut into ever smaller cells, down to single ones. The first k places make k + 1 parts.
struct Cuts {
  std::vector<int> nodes;  ///< Those with mass, in an order in which every cell is a range.
  /// The places in it where a cell was cut, from the cell with the most scatter down.
  std::vector<int> places;
};

/// Halves each cell across the direction in which its points differ most.
Cuts cut_into_cells(const FloatGrid& points, std::span<const double> masses, std::uint64_t seed,
                    Threads threads = {});

}  // namespace gromov
