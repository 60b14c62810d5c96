#pragma once

#include <span>
#include <vector>

#include "gw/objective.h"
#include "gw/prepared_graph.h"

namespace gromov {

/// Orders the graph by its structure, its weights and the node data that the objective uses.
/// Adds the profiles unless the effort is `fast`.
PreparedGraph prepare(const Graph& graph, const Objective& objective);

/// The same with the nodes given: those of positive weight, in an order that is already canonical.
PreparedGraph prepare_in_order(const Graph& graph, const Objective& objective,
                               const Matrix& structure, std::vector<int> nodes);

/// The indices of the nodes whose weight is positive.
std::vector<int> weighted_nodes(const Graph& graph);

/// Throws unless there is memory for the graphs and for `workers` solves of the largest pairs.
/// `others` are the graphs on the other side of the pairs; none if those are `graphs` too.
void require_memory_to_solve(std::span<const Graph> graphs, std::span<const Graph> others,
                             const Variant& variant, int workers);

inline ConstView view_of(const Matrix& matrix) {
  return {matrix.data(), static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()),
          matrix.cols()};
}

}  // namespace gromov
