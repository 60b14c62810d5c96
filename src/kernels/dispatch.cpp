#include "kernels/dispatch.h"

namespace gromov {
namespace {

InstructionSet active_set = widest_instruction_set();

}  // namespace

InstructionSet widest_instruction_set() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    const bool has_avx512 = __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512vl");
    return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::portable;
}

InstructionSet active_instruction_set() { return active_set; }

void activate_instruction_set(InstructionSet set) { active_set = set; }

}  // namespace gromov
