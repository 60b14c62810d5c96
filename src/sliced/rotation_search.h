#pragma once

#include <cstdint>

#include "sliced/average.h"
#include "sliced/rotation_descent.h"

namespace gromov {

/// Whether x has fewer coordinates than y or, with as many, the lesser mean of |point|^4. The
/// smaller cloud is the one to turn, so that the order of the arguments does not matter.
bool is_smaller(const Cloud& x, const Cloud& y);

/// The best matrix with orthonormal rows that descents from several starts find for the problem.
/// It is never worse than leaving x as it is. x has no more coordinates than y.
FoundRotation search_rotations(const SlicedProblem& problem, int max_iterations,
                               std::uint64_t seed);

}  // namespace gromov
