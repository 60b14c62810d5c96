#pragma once

#include <cstdint>

namespace gromov {

inline constexpr int kCoarseKeyShift = 22;

/// The sums that a canonical order hashes a row of a matrix by. See graph/canonical_order.h for the
/// keys, and base/random.h for scramble().
struct HashKernels {
  /// The sum of scramble(coarse_key(values[k]) + places[k]).
  std::uint64_t (*coarse_sum)(const double* values, const std::uint64_t* places, int size);

  /// The same with exact_key().
  std::uint64_t (*exact_sum)(const double* values, const std::uint64_t* places, int size);

  static const HashKernels& portable();
  static const HashKernels& avx2();
  static const HashKernels& avx512();
};

}  // namespace gromov
