#pragma once

namespace gromov {

/// The sum of term(k) for k < size, in four interleaved parts that need not wait for each other.
template <class Term>
double interleaved_sum(int size, Term term) {
  double sums[4] = {};
  int k = 0;
  for (; k + 4 <= size; k += 4) {
    for (int part = 0; part < 4; ++part) sums[part] += term(k + part);
  }
  for (; k < size; ++k) sums[0] += term(k);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace gromov
