#pragma once

#include <Eigen/Core>

namespace gromov {

using Point = Eigen::Vector3d;

struct RigidMotion {
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
  Point translation = Point::Zero();

  Point operator()(const Point& point) const { return rotation.lazyProduct(point) + translation; }
};

/// Collects weighted pairs of points in space. Unlike `superpose` it allocates nothing, for
/// searches that fit many thousand motions. The points should lie about the origin.
class RigidFit {
 public:
  void add(const Point& from, const Point& to, double weight = 1) {
    total_ += weight;
    from_ += weight * from;
    to_ += weight * to;
    products_ += (weight * from).lazyProduct(to.transpose());
  }

  bool empty() const { return total_ == 0; }

  /// The motion without a mirror that has the least weighted squared error (Horn 1987).
  RigidMotion motion() const;

 private:
  double total_ = 0;
  Point from_ = Point::Zero();
  Point to_ = Point::Zero();
  Eigen::Matrix3d products_ = Eigen::Matrix3d::Zero();
};

}  // namespace gromov
