#pragma once

#include "gromov/matrix.h"

namespace gromov {

struct Eigenvalues {
  Eigen::VectorXd values;   ///< Ascending.
  Eigen::MatrixXd vectors;  ///< A column for each, if they were asked for.
  bool converged = false;
};

/// Of a symmetric matrix. The solver takes long to compile, so this is its only use.
Eigenvalues eigenvalues_of(const Eigen::MatrixXd& symmetric, bool with_vectors = true);

}  // namespace gromov
