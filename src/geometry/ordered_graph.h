#pragma once

#include <vector>

#include "geometry/geometry.h"
#include "graph/canonical_order.h"

namespace gromov {

/// What counts of a graph besides its structure and its weights.
struct ComparedData {
  bool features = false;
  bool labels = false;
  bool edges = false;
};

/// A graph of any size with its nodes numbered by their data and their neighbourhoods, in any unit.
/// The caller's numbering only breaks ties. The ends of an edge get close numbers, which speeds up
/// searches.
struct OrderedGraph {
  OrderedGraph(const Graph& given, ComparedData compared, Threads threads);

  int size() const { return geometry->size(); }

  Graph graph;                ///< In the caller's numbering, unlike all below.
  std::vector<int> original;  ///< Each node's index in `graph`.
  Vector weights;
  std::unique_ptr<Geometry> geometry;
  /// Of all that is compared. The coarse one is the same in any unit.
  Fingerprint fingerprint;
};

}  // namespace gromov
