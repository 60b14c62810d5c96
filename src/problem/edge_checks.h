#pragma once

#include <span>

#include "problem/objective.h"

namespace gromov {

/// Whether the objective reads edge data of this graph.
inline bool has_edge_term(const Objective& objective, const Graph& graph) {
  return objective.beta > 0 && objective.alpha > 0 && !graph.edge_data().edges.empty();
}

/// A matrix or a cloud does not say where its edges are, unless it was given edge data.
bool is_edgeless(const Graph& graph);

bool are_edges_comparable(const Graph& g, const Graph& h);

/// Refuses graphs whose edge data the objective cannot compare. One without edges fits any other.
void require_comparable_edges(const Objective& objective, std::span<const Graph> graphs,
                              const GraphNamer& namer);

}  // namespace gromov
