#pragma once

#include <vector>

#include "align/fold.h"

namespace gromov {

/// Up to `count` distinct motions that lay much of x along y, the best first. They come from pairs
/// of fragments with a like shape, and are judged without regard to the order of the residues, so
/// they serve domains, circular permutations and complexes alike.
std::vector<RigidMotion> placements(const FoldPair& pair, int count);

/// Whether two motions take the fold to places within `tolerance`, as a root mean square.
bool place_alike(const Fold& fold, const RigidMotion& a, const RigidMotion& b, double tolerance);

}  // namespace gromov
