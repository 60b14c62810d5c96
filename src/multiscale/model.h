#pragma once

#include <array>
#include <cmath>

#include "multiscale/budget.h"
#include "multiscale/sketch.h"
#include "problem/objective.h"

namespace gromov::multiscale {

/// The node cost, from the squared distance between two nodes' data.
struct PointCost {
  double weight = 0;
  double exponent = 1;

  double of(double square) const {
    if (exponent == 1) return weight * square;
    return weight * (exponent == 0.5 ? std::sqrt(square) : std::pow(square, exponent));
  }
};

/// The objective for q = 2 and structures of low rank, in units that single precision can hold:
///   structure_weight / 2 sum_ijkl (C_ik - C'_jl)^2 T_ij T_kl
///     + sum_ij node.of(|a_i - a'_j|^2) T_ij,
/// for T scaled to a mass of 1. For another q it is a guide. With penalties, see unbalanced.h.
struct Model {
  std::array<Matrix, 2> cores;  ///< Those of the sketches, in `unit`.
  int directions = 1;           ///< 2 if a core is not symmetric.
  double unit = 1;              ///< A typical spread of the distances.
  double structure_weight = 1;
  PointCost node;
  std::array<double, 2> penalties{};  ///< As in Variant.

  bool is_penalised() const { return std::isfinite(penalties[0]) || std::isfinite(penalties[1]); }
};

/// What the model needs of each node of one graph, a row each.
struct NodePoints {
  FloatGrid basis;
  FloatGrid data;  ///< Features, or points that stand for labels. It may have no columns.
};

struct Modelled {
  Model model;
  std::array<NodePoints, 2> nodes;
};

/// The units of progress that build_model() takes per node.
inline constexpr int kModelWork = 2;

Modelled build_model(DistancePair& distances, const Objective& objective, const Variant& variant,
                     const Budget& budget, Random& random, Threads threads, Progress& progress);

}  // namespace gromov::multiscale
