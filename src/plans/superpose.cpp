#include <Eigen/LU>
#include <Eigen/SVD>
#include <algorithm>

#include "base/array_checks.h"
#include "base/cancellation.h"
#include "gromov/plan_uses.h"
#include "plans/plan_checks.h"

namespace gromov {
namespace {

/// A mirror image that fits better by less than this share of the largest singular value does so
/// only by rounding, as for points in a plane.
constexpr double kRounding = 1e-12;

/// The orthogonal R with the largest <R, covariance>.
Matrix best_rotation(const Matrix& covariance, bool reflection) {
  const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(
      covariance, Eigen::ComputeFullU | Eigen::ComputeFullV);
  const Index last = covariance.cols() - 1;
  Matrix rotation = svd.matrixU().lazyProduct(svd.matrixV().transpose());
  const bool may_mirror =
      reflection && svd.singularValues()[last] > kRounding * svd.singularValues()[0];
  if (!may_mirror && rotation.fullPivLu().determinant() < 0) {
    rotation -= 2 * svd.matrixU().col(last) * svd.matrixV().col(last).transpose();
  }
  return rotation;
}

}  // namespace

Superposition superpose(const Plan& plan, const MatrixRef& x, const MatrixRef& y, bool reflection) {
  require_points(x, "x");
  require_points(y, "y");
  require(x.cols() == y.cols(), "x has ", x.cols(), " coordinates and y has ", y.cols(),
          ", but a rigid motion stays in one space");
  const Plan entries = checked_entries(plan, x.rows(), y.rows());
  require(!entries.empty(), "plan is zero everywhere");
  double total = 0;
  for (const PlanEntry& entry : entries) total += entry.mass;
  Eigen::RowVectorXd x_centre = Eigen::RowVectorXd::Zero(x.cols());
  Eigen::RowVectorXd y_centre = x_centre;
  for (const auto [row, column, mass] : entries) {
    x_centre += mass / total * x.row(row);
    y_centre += mass / total * y.row(column);
  }
  Matrix from = x.rowwise() - x_centre;
  Matrix to = y.rowwise() - y_centre;
  const double unit = std::max({from.cwiseAbs().maxCoeff(), to.cwiseAbs().maxCoeff(), 1e-300});
  from /= unit;
  to /= unit;
  Matrix pulled = Matrix::Zero(x.rows(), x.cols());
  for (const auto [row, column, mass] : entries) pulled.row(row) += mass / total * to.row(column);
  checkpoint();

  Superposition result;
  result.rotation = best_rotation(pulled.transpose().lazyProduct(from), reflection);
  result.translation = y_centre.transpose() - result.rotation.lazyProduct(x_centre.transpose());
  const Matrix turned = from.lazyProduct(result.rotation.transpose());
  double square = 0;
  for (const auto [row, column, mass] : entries) {
    square += mass / total * (turned.row(row) - to.row(column)).squaredNorm();
  }
  result.rmsd = unit * std::sqrt(square);
  result.points = (unit * turned).rowwise() + y_centre;
  return result;
}

}  // namespace gromov
