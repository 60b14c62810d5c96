#pragma once

// Unlike the standard library's, these have the same bits on every processor.

#include <vector>

#include "base/view.h"
#include "kernels/dispatch.h"
#include "kernels/sinkhorn.h"

namespace gromov {

/// Vectors are padded, and may be the same. Values below 1e-300 count as that.
inline void assign_logarithms(std::vector<double>& out, const std::vector<double>& values) {
  out.resize(values.size());
  kernels<SinkhornKernels>().logarithms(values.data(), 1e-300, static_cast<int>(values.size()),
                                        out.data());
}

inline void exponentiate(std::vector<double>& values) {
  kernels<SinkhornKernels>().exponentials(values.data(), static_cast<int>(values.size()),
                                          values.data());
}

inline double logarithm(double value) {
  double values[kRowPadding] = {value};
  kernels<SinkhornKernels>().logarithms(values, 1e-300, 1, values);
  return values[0];
}

inline double exponential(double exponent) {
  double values[kRowPadding] = {exponent};
  kernels<SinkhornKernels>().exponentials(values, 1, values);
  return values[0];
}

}  // namespace gromov
