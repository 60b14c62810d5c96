#pragma once

#include <cstdint>

namespace gromov {

/// Scrambles 64 bits one-to-one (the SplitMix64 finaliser).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

/// Extends a hash by one value. The order of the values matters.
constexpr std::uint64_t extend_hash(std::uint64_t hash, std::uint64_t value) {
  return scramble((hash + 1) * kGoldenRatio + (value ^ (value >> 32)));
}

/// SplitMix64. Unlike <random>'s distributions, it gives the same numbers with every compiler.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  std::uint64_t bits() { return scramble(state_ += kGoldenRatio); }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// In [0, bound).
  int below(int bound) { return static_cast<int>(uniform() * bound); }

 private:
  std::uint64_t state_;
};

}  // namespace gromov
