#pragma once

#include <span>
#include <vector>

#include "gromov/graph.h"

namespace gromov {

/// The graphs with `rounds` + 1 columns of labels: each node's colours in rounds 0 to `rounds`
/// (Shervashidze et al. 2011). Features are dropped, so that solvers compare these labels.
///
/// Round 0 colours a node by its labels, if the graphs have any. Each later round colours it by its
/// last colour and those of its neighbours, incoming and outgoing ones apart in a directed graph.
/// Edge data is kept, but like the lengths it plays no part, and the graphs must come from edges.
///
/// A colour is a 64-bit digest of what it stands for, so separate calls agree. Within a call,
/// different neighbourhoods never share a colour: digests are checked, and a clash is redrawn.
std::vector<Graph> weisfeiler_lehman(std::span<const Graph> graphs, int rounds);

}  // namespace gromov
