#include "multiscale/anchored_cost.h"

#include <algorithm>
#include <cmath>

#include "base/cancellation.h"
#include "base/random.h"
#include "kernels/dispatch.h"
#include "kernels/gradient.h"

namespace gromov {
namespace {

constexpr int kLabelAxes = 32;
/// Keeps the coordinates, and the sums of their products, within single precision.
constexpr double kLargestCoordinate = 1e8;

/// Each label stands for a pseudo-random corner of a cube, so that the squared distance between two
/// nodes is about the number of their labels that differ.
Matrix labels_as_points(const LabelMatrix& labels) {
  const double half_edge = std::sqrt(0.5 / kLabelAxes);
  Matrix points = Matrix::Zero(labels.rows(), kLabelAxes);
  for (Index node = 0; node < labels.rows(); ++node) {
    for (Index column = 0; column < labels.cols(); ++column) {
      const std::uint64_t corner = extend_hash(column, labels(node, column));
      for (int axis = 0; axis < kLabelAxes; ++axis) {
        points(node, axis) += (corner >> axis & 1) == 1 ? half_edge : -half_edge;
      }
    }
  }
  return points;
}

}  // namespace

AnchoredCost::AnchoredCost(DistanceRows& g, DistanceRows& h, const Objective& objective,
                           int anchors, double unit)
    : distances_{&g, &h},
      objective_(objective),
      unit_(unit),
      directions_(g.is_directed() || h.is_directed() ? 2 : 1),
      axes_(anchors * directions_),
      axis_weight_(2 * objective.alpha * objective.structure.of_difference(unit) /
                   std::max(axes_, 1)) {
  for (int axis = 0; axis < axes_; ++axis) diagonal_.push_back({axis, axis, 1});
  if (objective.node.kind != NodeCost::none) {
    place_node_data();
    return;
  }
  for (const int side : {0, 1}) coordinates_[side].resize(graph(side).size(), axes_);
}

/// Scaled so that a typical difference in node data weighs against one unit as it does in the cost.
void AnchoredCost::place_node_data() {
  const bool has_labels = objective_.node.kind == NodeCost::hamming;
  const Matrix from_labels[] = {labels_as_points(graph(0).labels()),
                                labels_as_points(graph(1).labels())};
  const auto points = [&](int side) -> const Matrix& {
    return has_labels ? from_labels[side] : graph(side).features();
  };
  const Eigen::RowVectorXd centre = graph(0).weights().transpose() * points(0);
  double variance = 0;
  for (const int side : {0, 1}) {
    variance +=
        graph(side).weights().dot((points(side).rowwise() - centre).rowwise().squaredNorm());
  }
  const double typical = has_labels ? variance : std::sqrt(variance);
  const double weight = (1 - objective_.alpha) * absolute_power(typical, objective_.node.power);
  const double length = weight < axis_weight_ * kLargestCoordinate
                            ? std::sqrt(weight / axis_weight_)
                            : std::sqrt(kLargestCoordinate);
  const double scale = variance > 0 ? length / std::sqrt(variance) : 0;
  for (const int side : {0, 1}) {
    checkpoint();
    coordinates_[side].resize(graph(side).size(), axes_ + centre.size());
    coordinates_[side].rightCols(centre.size()) = ((points(side).rowwise() - centre) * scale)
                                                      .cwiseMin(kLargestCoordinate)
                                                      .cwiseMax(-kLargestCoordinate)
                                                      .cast<float>();
  }
}

void AnchoredCost::set_anchors(const Plan& anchors) {
  // A cache line of each node's coordinates is written at a time.
  constexpr int kBatch = 16;
  for (const int side : {0, 1}) {
    DistanceRows& distances = *distances_[side];
    Eigen::MatrixXf batch(graph(side).size(), kBatch);
    for (int begin = 0; begin < axes_; begin += kBatch) {
      const int count = std::min(kBatch, axes_ - begin);
      for (int k = 0; k < count; ++k) {
        const PlanEntry& anchor = anchors[(begin + k) / directions_];
        const int node = side == 0 ? anchor.row : anchor.column;
        const Vector& row = k % directions_ == 0 ? distances.from(node) : distances.to(node);
        batch.col(k) = (row / unit_).cwiseMin(kLargestCoordinate).cast<float>();
      }
      coordinates_[side].middleCols(begin, count) = batch.leftCols(count);
    }
  }
}

Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> AnchoredCost::between(
    std::span<const int> rows, std::span<const int> columns) {
  for (const int side : {0, 1}) {
    const std::span<const int> nodes = side == 0 ? rows : columns;
    gathered_[side].assign_zeros(axes_, static_cast<int>(nodes.size()));
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      for (int axis = 0; axis < axes_; ++axis) {
        gathered_[side][axis][k] = coordinates_[side](nodes[k], axis);
      }
    }
  }
  block_.assign_zeros(gathered_[0].columns(), gathered_[1].columns());
  if (axes_ > 0) {
    kernels<GradientKernels>().add_power_differences(block_.view(), gathered_[0].view(),
                                                     gathered_[1].view(), diagonal_.data(), axes_,
                                                     axis_weight_, objective_.structure.q);
  }
  for (int i = 0; i < block_.rows() && objective_.alpha < 1; ++i) {
    for (int j = 0; j < block_.columns(); ++j) {
      block_[i][j] +=
          (1 - objective_.alpha) * objective_.node.between(graph(0), rows[i], graph(1), columns[j]);
    }
  }
  return {block_[0], block_.rows(), block_.columns(), Eigen::OuterStride<>(block_.view().stride)};
}

double AnchoredCost::at(int row, int column) const {
  double structure = 0;
  for (int axis = 0; axis < axes_; ++axis) {
    structure += objective_.structure.of_difference(coordinates_[0](row, axis) -
                                                    coordinates_[1](column, axis));
  }
  const double features = objective_.node.between(graph(0), row, graph(1), column);
  return axis_weight_ * structure + (1 - objective_.alpha) * features;
}

double AnchoredCost::of(const Plan& plan) const {
  double total = 0;
  for (const auto& [row, column, mass] : plan) {
    if (row % 256 == 0) checkpoint();
    total += mass * at(row, column);
  }
  return total;
}

}  // namespace gromov
