#pragma once

#include "problem/structure_term.h"

namespace gromov {

/// sum_ijkl loss(C_ik, D_jl) T_ij T_kl, with its gradients by C and D.
struct StructureGradients {
  double value = 0;
  Matrix by_c;
  Matrix by_d;
};

StructureGradients structure_gradients(const Matrix& c, const Matrix& d, const Plan& plan,
                                       const StructureTerm& term);

/// The gradient of that sum by T, at every position.
Matrix structure_term_by_plan(const Matrix& c, const Matrix& d, const Plan& plan,
                              const StructureTerm& term);

}  // namespace gromov
