#pragma once

#include <vector>

#include "base/random.h"
#include "multiscale/distance_rows.h"
#include "problem/objective.h"

namespace gromov {

struct CoarseGraph {
  /// The distances between the representatives, with their parts' weights and mean features.
  Graph graph;
  std::vector<int> representatives;
};

/// Cuts the graph into at most `parts` parts, each the nodes nearest to one representative in
/// structure and node data together. Representatives are drawn as k-means++ draws its seeds.
CoarseGraph coarsen(DistanceRows& distances, const Objective& objective, int parts, Random random);

}  // namespace gromov
