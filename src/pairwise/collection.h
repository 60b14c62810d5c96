#pragma once

#include <span>
#include <vector>

#include "gromov/pairwise.h"
#include "problem/prepare.h"
#include "solve/method.h"

namespace gromov {

/// Prepared graphs, with one for all that are the same up to numbering.
struct Collection {
  std::span<const Graph> graphs;
  /// In the order of their first appearance. Those above dense_size() have no nodes here.
  std::vector<PreparedGraph> distinct;
  std::vector<int> index_of;             ///< By input graph: its place in `distinct`.
  std::vector<std::vector<int>> inputs;  ///< By distinct graph: the inputs that it stands for.

  int size() const { return static_cast<int>(distinct.size()); }
};

Collection prepare_collection(std::span<const Graph> graphs, const Objective& objective,
                              const SearchOptions& search, int n_jobs);

/// Those that are prepared in advance.
std::vector<Graph> small_among(std::span<const Graph> graphs, const Objective& objective,
                               const SearchOptions& search);

/// Checks the options against both lists. `others` is empty if there is one list.
Objective resolve_for_lists(const FgwOptions& options, std::span<const Graph> graphs,
                            const char* graphs_name, std::span<const Graph> others,
                            const char* others_name);

/// The same, with a check of the memory for preparing all graphs and solving their pairs.
Objective checked_for_all_pairs(const PairwiseOptions& options, std::span<const Graph> graphs,
                                std::span<const Graph> others);

}  // namespace gromov
