#pragma once

#include "base/power.h"
#include "problem/problem.h"

namespace gromov {

/// Whether the matrix is symmetric, and so its own `turned`, with a zero diagonal.
inline bool is_like_distances(ConstView matrix, ConstView turned) {
  for (int i = 0; i < matrix.rows; ++i) {
    if (matrix[i][i] != 0) return false;
  }
  return matrix.data == turned.data;
}

/// Calls work(curvature), where curvature(i, j, k, l) is Q(exchange, exchange) for unit masses at
/// (i, j) and (k, l) that exchange their columns. That is exact for a factored loss and for
/// structures like distances, and otherwise an estimate.
template <class Work>
void with_exchange_curvature(const Problem& problem, Work work) {
  const ConstView c[] = {problem.g().side(0), problem.g().side(1)};
  const ConstView d[] = {problem.h().factor_side(0), problem.h().factor_side(1)};
  const auto with_separation = [&](auto separation) {
    const double alpha = problem.objective().alpha;
    if (problem.objective().structure.is_factored()) {
      return work([=, factor = -4 * alpha * problem.cross_weight()](int i, int j, int k, int l) {
        return factor * separation(c, i, k) * separation(d, j, l);
      });
    }
    work([=, q = problem.objective().structure.q](int i, int j, int k, int l) {
      const double a = separation(c, i, k);
      const double b = separation(d, j, l);
      return 4 * alpha * (absolute_power(a - b, q) - absolute_power(a, q) - absolute_power(b, q));
    });
  };
  if (is_like_distances(c[0], c[1]) && is_like_distances(d[0], d[1])) {
    return with_separation([](const ConstView* sides, int i, int k) { return sides[0][i][k]; });
  }
  with_separation([](const ConstView* sides, int i, int k) {
    return (sides[0][i][k] + sides[1][i][k] - sides[0][i][i] - sides[0][k][k]) / 2;
  });
}

}  // namespace gromov
