#pragma once

#include "kernels/isa/simd.h"

namespace gromov::GROMOV_ISA {

inline constexpr double kLn2 = 0.6931471805599453;
/// Adding this leaves a value's nearest integer in the low bits.
inline constexpr double kIntegerShift = 0x1.8p52;

/// log2 of positive normal values.
inline Doubles log2(Doubles values) {
  using Bits = std::uint64_t __attribute__((vector_size(kVectorBytes)));
  // values = 2^exponent m, with m between sqrt(1/2) and sqrt(2).
  const Bits biased = (Bits(values) + (0x3ff0000000000000 - 0x3fe6a09e667f3bcd)) >> 52;
  const auto m = Doubles(Bits(values) - ((biased - 1023) << 52));
  const Doubles exponent =
      Doubles(biased + Bits(broadcast<Doubles>(kIntegerShift))) - (kIntegerShift + 1023);
  // ln m = 2 atanh s = 2 (s + s^3 / 3 + ...)
  const Doubles s = (m - 1) / (m + 1);
  Doubles series{};
#pragma GCC unroll 10
  for (int k = 19; k > 0; k -= 2) series = series * (s * s) + 1.0 / k;
  return exponent + 2 / kLn2 * s * series;
}

/// 2^values, for values from -1020 to 1020.
inline Doubles exp2(Doubles values) {
  const Doubles shifted = values + kIntegerShift;
  const Doubles rest = (values - (shifted - kIntegerShift)) * kLn2;
  Doubles series{};
  double factorial = 479001600;
#pragma GCC unroll 13
  for (int k = 12; k >= 0; --k) {
    series = series * rest + 1 / factorial;
    factorial /= k > 0 ? k : 1;
  }
  return Doubles(Longs(series) + (Longs(shifted) << 52));
}

/// |values|^order for order >= 1, with a relative error of a few ulps times its logarithm. It must
/// not overflow, and is 0 below 2^-1000.
inline Doubles power(Doubles values, double order) {
  const Doubles logarithm = order * log2(absolute(values));
  return logarithm > -1000 ? exp2(logarithm) : Doubles{};
}

}  // namespace gromov::GROMOV_ISA
