#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/random.h"

namespace gromov {

/// Refuses counts of clusters and of starts that make no sense. `items` says what is clustered.
void require_cluster_counts(int n_clusters, int n_init, int count, const char* items);

/// Writes every item's cost to the item `center`.
using CostsTo = std::function<void(int center, std::span<double> costs)>;

/// Greedy k-means++: distinct items, each the best of a few that are drawn in proportion to their
/// weight times their cost to those before.
std::vector<int> draw_seeds(std::span<const double> weights, int n_clusters, Random& random,
                            const CostsTo& costs_to);

}  // namespace gromov
