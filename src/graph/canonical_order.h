#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "base/view.h"
#include "kernels/hash.h"

namespace gromov {

/// The bits of a value, with one zero.
inline std::uint64_t exact_key(double value) { return std::bit_cast<std::uint64_t>(value + 0.0); }

/// The same rounded to 30 bits, so that values which differ only by rounding nearly always agree.
inline std::uint64_t coarse_key(double value) {
  return (exact_key(value) + (1 << (kCoarseKeyShift - 1))) >> kCoarseKeyShift;
}

/// A hash of some data, taken from coarse keys and from exact ones.
struct Fingerprint {
  std::uint64_t coarse = 0;
  std::uint64_t exact = 0;

  friend auto operator<=>(const Fingerprint&, const Fingerprint&) = default;
};

struct CanonicalOrder {
  std::vector<int> nodes;
  /// Of the matrix and the node data, in that order.
  Fingerprint fingerprint;
  /// False if the search ran out of work. The order is then still canonical if colour refinement
  /// ties only nodes that a symmetry exchanges, as in trees and nearly all other graphs.
  bool proven = true;
};

/// An order of the nodes in which the matrix and the node data read the same however the nodes were
/// numbered. Colour refinement sorts the nodes; where it stalls, each tied node is singled out in
/// turn, skipping those that a symmetry found so far makes equivalent (McKay 1981).
CanonicalOrder canonical_order(ConstView matrix, std::span<const Fingerprint> node_data);

}  // namespace gromov
