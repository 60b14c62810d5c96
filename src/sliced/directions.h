#pragma once

#include <cstdint>

#include "base/random.h"
#include "gromov/sliced.h"

namespace gromov {

/// Independent standard normal numbers.
Vector normal_vector(Index size, Random& random);

/// Unit directions. Each is made when it is asked for, so that their number costs no memory.
class Directions {
 public:
  /// Checks `projections`, which must outlive this object.
  Directions(const Projections& projections, int dimension, std::uint64_t seed);

  int count() const { return count_; }
  Vector operator[](int index) const;

  /// At most `limit` of the directions, evenly spaced.
  Directions thinned(int limit) const;

 private:
  const Matrix* given_;
  int count_;
  int step_ = 1;
  int dimension_;
  std::uint64_t seed_;
};

}  // namespace gromov
