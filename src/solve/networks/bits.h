#pragma once

// Evidence is counted in bits. These conversions are good to five digits, take a few cycles, and
// give the same result on every processor.

#include <algorithm>
#include <bit>
#include <cstdint>

namespace gromov::networks {

/// Stands for the logarithm of 0.
inline constexpr float kNever = -1e9F;

/// The binary logarithm of a positive number.
inline float bits_of(float odds) {
  constexpr std::int32_t kRootOfHalf = 0x3f3504f3;
  const auto pattern = std::bit_cast<std::int32_t>(odds);
  const std::int32_t exponent = (pattern - kRootOfHalf) >> 23;
  const auto rest = std::bit_cast<float>(pattern - (exponent << 23));
  const float t = (rest - 1) / (rest + 1);
  return static_cast<float>(exponent) + t * (2.88539F + t * t * (0.96147F + t * t * 0.59897F));
}

/// 2 to this power, which is taken to lie between -100 and 100.
inline float odds_of(float bits) {
  bits = std::clamp(bits, -100.0F, 100.0F);
  const std::int32_t biased = static_cast<std::int32_t>(bits + 127.5F);  // NOLINT(*-roundings)
  const float t = (bits - static_cast<float>(biased - 127)) * 0.693147F;
  const float rest = 1 + t * (1 + t * (0.5F + t * (0.166667F + t * (0.041667F + t * 0.008333F))));
  return rest * std::bit_cast<float>(biased << 23);
}

/// The bits of the sum of two odds.
inline float either(float a, float b) {
  const auto [low, high] = std::minmax(a, b);
  return high - low > 24 ? high : high + bits_of(1 + odds_of(low - high));
}

}  // namespace gromov::networks
