#pragma once

#include <array>
#include <span>

#include "base/grid.h"
#include "multiscale/distance_rows.h"
#include "problem/objective.h"

namespace gromov {

/// The gradient of the objective at a plan, estimated from a few of its entries, the anchors:
///   cost(i, j) = (1 - alpha) d(a_i, a'_j)^feature_power
///     + 2 alpha mean over anchors (k, l) of |C_ik - C'_jl|^q.
/// It is held as coordinates, each node's distances to the anchors, and not as a matrix.
class AnchoredCost {
 public:
  using Coordinates = MatrixOf<float>;

  /// `unit` is a typical distance, and `anchors` their number in every call of set_anchors().
  AnchoredCost(DistanceRows& g, DistanceRows& h, const Objective& objective, int anchors,
               double unit);

  void set_anchors(const Plan& anchors);

  /// Side 0 is g and side 1 is h.
  const Graph& graph(int side) const { return distances_[side]->graph(); }

  /// A row per node, in a space that both sides share. The squared distance there is proportional
  /// to the cost for features with q = feature_power = 2, and otherwise a guide to it.
  const Coordinates& coordinates(int side) const { return coordinates_[side]; }

  /// The costs between some nodes of g and some of h, valid until the next call.
  Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> between(std::span<const int> rows,
                                                            std::span<const int> columns);

  double at(int row, int column) const;

  /// sum_ij cost(i, j) plan_ij
  double of(const Plan& plan) const;

 private:
  void place_node_data();

  std::array<DistanceRows*, 2> distances_;
  Objective objective_;
  double unit_;
  int directions_;
  int axes_;  ///< The leading coordinates, which hold distances.
  double axis_weight_;
  std::array<Coordinates, 2> coordinates_;
  std::array<Grid, 2> gathered_;
  Grid block_;
  Plan diagonal_;
};

}  // namespace gromov
