#pragma once

#include "problem/edge_term.h"
#include "problem/problem.h"

namespace gromov {

/// Whether the matrix is symmetric, and so its own `turned`, with a zero diagonal.
inline bool is_like_distances(ConstView matrix, ConstView turned) {
  for (int i = 0; i < matrix.rows; ++i) {
    if (matrix[i][i] != 0) return false;
  }
  return matrix.data == turned.data;
}

/// Whether an exchange's curvature is -4 alpha cross_weight C_ik D_jl, less 4 times the overlap of
/// any edges.
inline bool has_plain_curvature(const Problem& problem) {
  const EdgeTerm* edges = problem.edge_term();
  return problem.objective().structure.is_factored() && (edges == nullptr || edges->is_plain()) &&
         is_like_distances(problem.g().side(0), problem.g().side(1)) &&
         is_like_distances(problem.h().factor_side(0), problem.h().factor_side(1));
}

/// with_exchange_curvature() for the structures alone.
template <class Work>
void with_structure_curvature(const Problem& problem, Work work) {
  const ConstView c[] = {problem.g().side(0), problem.g().side(1)};
  const ConstView d[] = {problem.h().factor_side(0), problem.h().factor_side(1)};
  const double alpha = problem.objective().alpha;
  const StructureTerm term = problem.objective().structure;
  const bool are_distances = is_like_distances(c[0], c[1]) && is_like_distances(d[0], d[1]);
  const double factor = -4 * alpha * problem.cross_weight();
  if (term.is_factored() && are_distances) {
    return work([=](int i, int j, int k, int l) { return factor * c[0][i][k] * d[0][j][l]; });
  }
  if (term.is_factored()) {
    const auto separation = [](const ConstView* sides, int i, int k) {
      return (sides[0][i][k] + sides[1][i][k] - sides[0][i][i] - sides[0][k][k]) / 2;
    };
    return work([=](int i, int j, int k, int l) {
      return factor * separation(c, i, k) * separation(d, j, l);
    });
  }
  const auto between_distances = [&](auto loss) {
    work([=](int i, int j, int k, int l) {
      const double a = c[0][i][k];
      const double b = d[0][j][l];
      return 4 * alpha * (loss(a - b) - loss(a) - loss(b));
    });
  };
  if (are_distances) {
    if (const auto* table = problem.power_table()) return between_distances(table->of_difference());
    return between_distances([=](double gap) { return term.of_difference(gap); });
  }
  work([=](int i, int j, int k, int l) {
    const auto bend = [&](double a) {
      return term.of_difference(a - d[0][j][j]) + term.of_difference(a - d[0][l][l]) -
             term.of_difference(a - d[0][j][l]) - term.of_difference(a - d[0][l][j]);
    };
    return alpha * (bend(c[0][i][i]) + bend(c[0][k][k]) - bend(c[0][i][k]) - bend(c[0][k][i]));
  });
}

/// Calls work(curvature), where curvature(i, j, k, l) is Q(exchange, exchange) for unit masses at
/// (i, j) and (k, l) that exchange their columns.
template <class Work>
void with_exchange_curvature(const Problem& problem, Work work) {
  with_structure_curvature(problem, [&](auto of_structure) {
    if (problem.edge_term() == nullptr) return work(of_structure);
    problem.edge_term()->with_exchange_curvature([&](auto of_edges) {
      work([=](int i, int j, int k, int l) {
        return of_structure(i, j, k, l) + of_edges(i, j, k, l);
      });
    });
  });
}

}  // namespace gromov
