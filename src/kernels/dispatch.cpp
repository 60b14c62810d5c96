#include "kernels/dispatch.h"

#include <algorithm>
#include <cstdlib>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace gromov {
namespace {

#ifdef __x86_64__
constexpr unsigned kAvxRegisters = 0x06;
constexpr unsigned kAvx512Registers = 0xe6;

/// Whether the system saves these registers (bits of XCR0), and the processor has these features
/// (bits of EBX in leaf 7). __builtin_cpu_supports needs a library that clang-cl does not link.
bool supports(unsigned registers, unsigned features) {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || (ecx & bit_OSXSAVE) == 0) return false;
  __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  if ((eax & registers) != registers) return false;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & features) == features;
}
#endif

/// The benchmarks set this variable to measure what a processor without AVX-512 would get.
InstructionSet active_set = std::getenv("GROMOV_NO_AVX512") == nullptr
                                ? widest_instruction_set()
                                : std::min(widest_instruction_set(), InstructionSet::avx2);

}  // namespace

InstructionSet widest_instruction_set() {
#ifdef __x86_64__
  if (supports(kAvxRegisters, bit_AVX2 | bit_BMI | bit_BMI2)) {
    const bool has_avx512 =
        supports(kAvx512Registers, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL);
    return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::portable;
}

InstructionSet active_instruction_set() { return active_set; }

void activate_instruction_set(InstructionSet set) { active_set = set; }

}  // namespace gromov
