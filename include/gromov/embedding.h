#pragma once

#include <span>

#include "gromov/pairwise.h"

namespace gromov {

/// The labels that get coordinates of their own, as rows of a column's number and a label. All
/// others share a few coordinates by their hashes.
struct Vocabulary {
  LabelMatrix nodes{};
  LabelMatrix edges{};
};

/// Up to 96 labels of nodes and 9 of edges.
Vocabulary commonest_labels(std::span<const Graph> graphs);

/// A vector for each graph, such that squared Euclidean distances approximate FGW costs (linear
/// FGW: Nguyen and Tsuda 2023; Beier, Beinert, Steidl 2022).
///
/// Each graph is averaged onto the nodes of each reference by its plan to that reference. The
/// vector lists the node data, the structures and the edge data that result. The options have
/// q = 2, and a feature power of 2 for features or 1 for labels.
Matrix embed(std::span<const Graph> graphs, std::span<const Graph> references,
             const Vocabulary& vocabulary, const PairwiseOptions& options = {});

}  // namespace gromov
