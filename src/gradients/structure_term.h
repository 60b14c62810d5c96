#pragma once

#include "gw/objective.h"

namespace gromov {

/// sum_ijkl loss(C_ik, D_jl) T_ij T_kl, with its gradients by C and D.
struct StructureTerm {
  double value = 0;
  Matrix by_c;
  Matrix by_d;
};

StructureTerm structure_term(const Matrix& c, const Matrix& d, const Plan& plan,
                             const Objective& objective);

/// The gradient of that sum by T, at every position.
Matrix structure_term_by_plan(const Matrix& c, const Matrix& d, const Plan& plan,
                              const Objective& objective);

}  // namespace gromov
