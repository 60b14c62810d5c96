#pragma once

#include <Eigen/Core>
#include <cstdint>

namespace gromov {

using Index = Eigen::Index;

/// Row-major, so that a point, or a node's data, is one contiguous row.
template <class Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

using Matrix = MatrixOf<double>;
using LabelMatrix = MatrixOf<std::int64_t>;
using Vector = Eigen::VectorXd;

/// Arguments that take any Eigen expression, and copy it only if its layout differs.
using MatrixRef = Eigen::Ref<const Matrix>;
using VectorRef = Eigen::Ref<const Vector>;

}  // namespace gromov
