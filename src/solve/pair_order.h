#pragma once

#include <cmath>

#include "problem/prepared_graph.h"

namespace gromov {

/// Whether `g` gives the rows when the two are solved: an order that ignores which came first.
/// Fingerprints change with the unit of the data, so they only decide between graphs of one extent.
inline bool goes_first(const PreparedGraph& g, const PreparedGraph& h) {
  if (g.size() != h.size()) return g.size() < h.size();
  const double gap = g.mean_square - h.mean_square;
  if (std::abs(gap) > 1e-9 * (g.mean_square + h.mean_square)) return gap > 0;
  return g.fingerprint <= h.fingerprint;
}

}  // namespace gromov
