#include "transport/linear_solver.h"

namespace gromov {

void LinearSolver::set_marginals(std::span<const double> row_weights,
                                 std::span<const double> column_weights) {
  supplies_.assign(row_weights, column_weights);
}

void LinearSolver::restart(const Basis& basis) {
  exact_ = !SmallSimplex::fits(supplies_.rows(), supplies_.columns());
  if (exact_) {
    exact_simplex_.set_basis(supplies_, basis);
  } else {
    small_simplex_.set_basis(supplies_.rows(), supplies_.columns(), basis);
  }
}

const Plan& LinearSolver::solve(ConstView cost) {
  if (exact_) {
    exact_simplex_.optimise(cost);
    exact_simplex_.tree().read_basis(basis_);
  } else {
    small_simplex_.optimise(cost);
    small_simplex_.read_basis(basis_);
  }
  supplies_.read_plan(basis_, vertex_);
  return vertex_;
}

void LinearSolver::make_exact() {
  if (exact_) return;
  small_simplex_.read_basis(basis_);
  exact_simplex_.set_basis(supplies_, basis_);
  exact_ = true;
}

}  // namespace gromov
