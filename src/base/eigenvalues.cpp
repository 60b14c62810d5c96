#include "base/eigenvalues.h"

#include <Eigen/Eigenvalues>

namespace gromov {

Eigenvalues eigenvalues_of(const Eigen::MatrixXd& symmetric, bool with_vectors) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      symmetric, with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  return {solver.eigenvalues(), with_vectors ? solver.eigenvectors() : Eigen::MatrixXd(),
          solver.info() == Eigen::Success};
}

}  // namespace gromov
