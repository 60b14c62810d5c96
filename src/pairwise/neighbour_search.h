#pragma once

#include <span>

#include "gromov/pairwise.h"
#include "pairwise/library.h"
#include "solve/search_options.h"

namespace gromov {

/// Whether the queries are the library's own graphs, each of which is then not its own neighbour.
enum class Queries { others, own };

/// Refuses a k for which there are not enough graphs.
void check_neighbour_count(int k, std::int64_t available);

/// The k nearest graphs of the library to each query. There is at least one query, and all suit the
/// library's objective.
NearestResult find_neighbours(std::span<const Graph> queries, Queries whose, const Library& library,
                              const SearchOptions& search, int k, int n_jobs);

}  // namespace gromov
