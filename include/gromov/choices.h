#pragma once

#include <span>

#include "gromov/gromov_wasserstein.h"

namespace gromov {

// With those of auto_alpha.h, these measurements choose a problem from the graphs alone. None
// depends on a unit, or on the order of the graphs or of their nodes.

/// The beta at which an edge's data counts as much as the edge itself: on average over all edges,
/// the cost between its data and "no edge" equals its structure entry to the power q. A row of
/// labels counts as one. It is 1 without edge data, and for labels on edges of length 1.
double auto_beta(std::span<const Graph> graphs, const FgwOptions& options = {});

/// Whether the features are raw counts, such as those of genes, which FeatureMetric::cosine suits:
/// 32 columns or more of whole multiples of one positive value, and not only 0 and that value.
bool hold_counts(std::span<const Graph> graphs);

/// Whether a graph of edges is matched better by its adjacency than by its paths: its nodes have
/// three neighbours or more on average, and those that a path joins are on average at most ln(size)
/// steps apart. Trees and molecules fail the first test, and meshes and grids the second.
bool is_small_world(const Graph& graph);

}  // namespace gromov
