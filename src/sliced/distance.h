#pragma once

#include "sliced/average.h"

namespace gromov {

/// The distance that belongs to the problem's mean cost. Where that cost may have underflowed, the
/// slices are measured again without taking their powers. Either cloud may have fewer coordinates.
double distance_of(const SlicedProblem& problem, double cost);

}  // namespace gromov
