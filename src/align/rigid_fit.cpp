#include "align/rigid_fit.h"

namespace gromov {
namespace {

/// A unit eigenvector for the largest eigenvalue of a positive semidefinite matrix of trace 1, by
/// repeated squaring. Where that eigenvalue is repeated, as for points on a line, it is any of
/// them.
Eigen::Vector4d leading_direction(Eigen::Matrix4d power) {
  for (int step = 0; step < 40; ++step) {
    const Eigen::Matrix4d square = power.lazyProduct(power);
    const double trace = square.trace();
    power = square / trace;
    if (trace > 1 - 1e-8) break;
  }
  Eigen::Index column = 0;
  power.diagonal().maxCoeff(&column);
  return power.col(column).normalized();
}

}  // namespace

RigidMotion RigidFit::motion() const {
  RigidMotion result;
  if (empty()) return result;
  Eigen::Matrix3d s = products_ - (from_ / total_).lazyProduct(to_.transpose());
  if (const double size = s.norm(); size > 0) {
    s /= size;
    const Point twist(s(1, 2) - s(2, 1), s(2, 0) - s(0, 2), s(0, 1) - s(1, 0));
    Eigen::Matrix4d form;
    form << s.trace(), twist.transpose(), twist, s + s.transpose();
    form.diagonal().tail<3>().array() -= s.trace();
    form.diagonal().array() += 2;  // Its eigenvalues were at least -sqrt(3), and summed to 0.
    const Eigen::Vector4d quaternion = leading_direction(form / 8);
    const double w = quaternion[0];
    const Point v = quaternion.tail<3>();
    Eigen::Matrix3d cross;
    cross << 0, -v[2], v[1], v[2], 0, -v[0], -v[1], v[0], 0;
    result.rotation = 2 * (v.lazyProduct(v.transpose()) + w * cross);
    result.rotation.diagonal().array() += 2 * w * w - 1;
  }
  result.translation = (to_ - result.rotation.lazyProduct(from_)) / total_;
  return result;
}

}  // namespace gromov
