#pragma once

#include <optional>
#include <span>

#include "gromov/graph.h"
#include "problem/objective.h"
#include "problem/prepared_graph.h"

namespace gromov {

/// The graph with its nodes merged or split to have these weights, which sum to 1. Nodes that are
/// close merge first. For the graph's own weights, in any order, it is the graph itself.
Graph resize(const PreparedGraph& graph, const Vector& weights, const Objective& objective);

/// The size asked for, checked, or else the graphs' mean size under their weights. Throws unless
/// there is memory for `workers` threads to compare the graphs with `centers` graphs of that size.
Index resolve_size(std::optional<Index> size, std::span<const Graph> graphs,
                   const Vector& graph_weights, double centers, int workers);

}  // namespace gromov
