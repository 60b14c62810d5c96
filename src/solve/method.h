#pragma once

// Which method solves a pair, and what each of them takes.

#include <optional>

#include "solve/levels/levels.h"
#include "solve/solution.h"

namespace gromov {

/// Why the multiscale method cannot take this pair, or null. The dense method takes every pair.
const char* multiscale_obstacle(const Graph& g, const Graph& h, const Objective& objective,
                                const PairData& pair);

/// For the functions that have only the dense method.
FgwOptions always_dense(FgwOptions options, const char* function);

/// Pairs of graphs up to this size are the dense method's.
Index dense_size(const Objective& objective, const SearchOptions& search);

/// The result of the multiscale method, or nothing if the pair is the dense method's.
std::optional<FgwResult> solve_if_large(const Graph& g, const Graph& h, const FgwOptions& options,
                                        const PairData& pair, bool is_matching, Threads threads);

/// By either method, for a pair of a list with a graph above dense_size(). It holds no plan.
/// So many `workers` may need memory for such a pair at once.
Solution solve_unprepared(const Graph& g, const Graph& h, const Objective& objective,
                          const SearchOptions& search, int workers);

/// The graph merged into `size` nodes if it has more and suits the multiscale method.
std::optional<Graph> coarser_if_large(const Graph& graph, Index size, const Objective& objective,
                                      const SearchOptions& search, Threads threads);

}  // namespace gromov
