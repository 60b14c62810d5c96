#pragma once

#include "base/buckets.h"
#include "graph/edge_data.h"

namespace gromov {

struct Neighbour {
  int node = 0;
  Index row = 0;  ///< Of the edge to it.
};

/// By node, where its edges lead, or with `direction` 1 where they come from.
struct Neighbours : Buckets<Neighbour> {
  Neighbours(const AttributedEdges& edges, Index size, int direction)
      : Buckets(size, [&](auto add) {
          for_each_arc(edges, [&](int source, int target, Index row) {
            if (direction == 1) std::swap(source, target);
            add(source, Neighbour{target, row});
          });
        }) {}
};

}  // namespace gromov
