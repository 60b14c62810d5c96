#include "kernels/hash.h"

namespace gromov::GROMOV_ISA {
namespace {

/// Plain code, which the compiler vectorises where there is a 64-bit vector multiply.
template <int kShift>
std::uint64_t hash_sum(const double* values, const std::uint64_t* places, int size) {
  constexpr std::uint64_t kHalf = (std::uint64_t{1} << kShift) / 2;
  std::uint64_t sum = 0;
  for (int k = 0; k < size; ++k) {
    std::uint64_t bits = ((__builtin_bit_cast(std::uint64_t, values[k] + 0.0) + kHalf) >> kShift);
    bits += places[k];
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    sum += bits ^ (bits >> 31);
  }
  return sum;
}

}  // namespace
}  // namespace gromov::GROMOV_ISA

const gromov::HashKernels& gromov::HashKernels::GROMOV_ISA() {
  static constexpr HashKernels kTable{GROMOV_ISA::hash_sum<kCoarseKeyShift>,
                                      GROMOV_ISA::hash_sum<0>};
  return kTable;
}
