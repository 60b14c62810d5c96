#pragma once

// A topic's vector loops are a table of function pointers, declared in src/kernels with the static
// functions portable(), avx2() and avx512(). Its source in src/kernels/isa is compiled once per
// instruction set and defines the one that GROMOV_ISA names. All of them give the same bits.

namespace gromov {

enum class InstructionSet { portable, avx2, avx512 };

/// The widest set that this processor runs.
InstructionSet widest_instruction_set();

InstructionSet active_instruction_set();

/// For tests. `set` is no wider than widest_instruction_set(), and no solver is running.
void activate_instruction_set(InstructionSet set);

template <class Table>
const Table& kernels() {
#ifdef __x86_64__
  const InstructionSet set = active_instruction_set();
  if (set == InstructionSet::avx512) return Table::avx512();
  if (set == InstructionSet::avx2) return Table::avx2();
#endif
  return Table::portable();
}

}  // namespace gromov
