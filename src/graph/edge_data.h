#pragma once

#include <string>
#include <vector>

#include "graph/canonical_order.h"
#include "gromov/graph.h"

namespace gromov {

/// In the form that Graph::edge_data() promises. The edges' ends and lengths are already checked.
/// `graph` starts each message.
AttributedEdges sorted_distinct(AttributedEdges given, const std::string& graph);

/// Orders two rows of edge data by their labels and then their features.
bool is_less(const EdgeData& data, Index a, Index b);

Fingerprint hash_of_row(const EdgeData& data, Index row);

/// These rows of the data.
EdgeData rows_of(const EdgeData& data, const std::vector<Index>& rows);

/// e(a, b) between a row of each, where kNoEdge stands for the lack of an edge.
constexpr Index kNoEdge = -1;
double edge_cost(const EdgeData& first, Index a, const EdgeData& second, Index b);

/// The row of the edge from one node to another, or kNoEdge. `edges` is as Graph::edge_data().
Index row_between(const AttributedEdges& edges, int source, int target);

/// The edges between these of `size` nodes, which are numbered by their places in the list.
AttributedEdges edges_among(const AttributedEdges& all, Index size,
                            const std::vector<Index>& nodes);

/// Calls visit(source, target, row) for each edge, and for an undirected one in both directions.
void for_each_arc(const AttributedEdges& edges, auto visit) {
  for (Index row = 0; row < std::ssize(edges.edges); ++row) {
    const Edge& edge = edges.edges[row];
    visit(edge.source, edge.target, row);
    if (!edges.directed && edge.source != edge.target) visit(edge.target, edge.source, row);
  }
}

inline bool has_columns(const EdgeData& data) {
  return data.labels.cols() > 0 || data.features.cols() > 0;
}

}  // namespace gromov
