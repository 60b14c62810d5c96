#pragma once

#include "solve/levels/search.h"

namespace gromov::multiscale {

/// Refines a plan of the last level against the true distances to a few of its own entries, the
/// anchors. That gradient is noisier than the model's, but it holds for any q, and between copies
/// it has no error. For q = 2 it changes nothing unless the graphs are nearly copies.
void refine_by_anchors(Candidate& candidate, const Hierarchy& hierarchy, const Model& model,
                       const GeometryPair& geometries, double q, const Budget& budget,
                       Random& random, Threads threads);

}  // namespace gromov::multiscale
