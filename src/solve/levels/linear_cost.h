#pragma once

#include <span>

#include "solve/levels/overlap.h"

namespace gromov::multiscale {

struct SidePart {
  int side;
  int part;
};

/// The gradient of the objective at a plan, held as coordinates and not as a matrix:
///   cost(i, j) = weight (sum_k |x_ik - y_jk|^order + offset_i + offset'_j) + the node cost
///     + the sparse terms' gradient.
class LinearCost {
 public:
  LinearCost(const Model& model, const Level& level) : model_(model), level_(level) {}

  /// The model's gradient. Where the marginals are fixed, it is without the offsets.
  /// The overlap outlives its use.
  void assign(const Overlap& overlap, Threads threads);

  /// The mean over the coordinates, which are each part's distances to some matched pairs.
  void assign(std::array<FloatGrid, 2> distances, double order, const Overlap& overlap);

  const Model& model() const { return model_; }
  const Level& level() const { return level_; }

  /// The costs between some parts of side 0 and some of side 1, in order. It is 0 for kNoPart,
  /// which may come last in either list, and too high to be used between two of those.
  Grid between(std::span<const int> rows, std::span<const int> columns) const;

  double at(int row, int column) const;

  /// sum_ij cost(i, j) plan_ij
  double of(const Plan& plan) const;

  /// The step from one part to another, in a space that both sides roughly share, and where
  /// distances guide costs.
  std::vector<float> direction(SidePart from, SidePart to) const;
  float position(SidePart of, const std::vector<float>& direction) const;

 private:
  const Model& model_;
  const Level& level_;
  std::array<FloatGrid, 2> coordinates_;
  std::array<std::vector<float>, 2> offsets_;  ///< Empty for none.
  std::span<const SparseTerm::Losses> sparse_;
  double mass_ = 1;
  double weight_ = 0;
  double order_ = 2;
};

}  // namespace gromov::multiscale
