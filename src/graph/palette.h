#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "base/random.h"

namespace gromov {

/// Gives equal sequences the same colour and different sequences different ones. Unless two digests
/// clash, the colour is the sequence's digest, on which all palettes agree.
class Palette {
 public:
  using Sequence = std::vector<std::int64_t>;

  /// Colours use only the bits of `mask`. Tests provoke clashes with a short one.
  explicit Palette(std::uint64_t mask = ~std::uint64_t{0}) : mask_(mask) {}

  std::int64_t colour(const Sequence& sequence) {
    for (std::uint64_t attempt = 0;; ++attempt) {
      const auto candidate = static_cast<std::int64_t>(digest(sequence, attempt) & mask_);
      if (meanings_.try_emplace(candidate, sequence).first->second == sequence) return candidate;
    }
  }

 private:
  /// Stored graphs and models hold these values, so they must never change.
  static std::uint64_t digest(const Sequence& sequence, std::uint64_t attempt) {
    std::uint64_t state = extend_hash(attempt, sequence.size());
    for (const std::int64_t value : sequence) state = extend_hash(state, scramble(value));
    return state;
  }

  std::uint64_t mask_;
  std::unordered_map<std::int64_t, Sequence> meanings_;
};

}  // namespace gromov
