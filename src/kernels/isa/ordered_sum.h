#pragma once

#include "kernels/isa/simd.h"

namespace gromov::GROMOV_ISA {

/// The sum of eight lanes, in one order however many vectors hold them.
template <class Vector, int kVectors>
[[gnu::always_inline]] inline auto sum_of_eight(const Vector (&parts)[kVectors]) {
  constexpr int kLanes = 8 / kVectors;
  const auto lane = [&](int k) { return parts[k / kLanes][k % kLanes]; };
  return ((lane(0) + lane(4)) + (lane(2) + lane(6))) + ((lane(1) + lane(5)) + (lane(3) + lane(7)));
}

}  // namespace gromov::GROMOV_ISA
