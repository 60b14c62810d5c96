#pragma once

#include <span>
#include <vector>

#include "gromov/graph.h"

namespace gromov {

/// Edges whose shortest paths fit a symmetric matrix, with at most valences[i] at node i. `pairs`
/// has every two nodes with their entry as the length, in the order in which to try them. Those
/// that are `known` are preferred.
std::vector<Edge> edges_within_valences(const Matrix& structure, const AttributedEdges& known,
                                        const std::vector<Edge>& pairs,
                                        std::span<const int> valences);

}  // namespace gromov
