#pragma once

#include "solve/levels/hierarchy.h"

namespace gromov::multiscale {

/// All that the model's gradient needs of a plan T: products of the two bases U and V under it.
struct Overlap {
  Matrix cross;                              ///< U^T T V, for T scaled to a mass of 1.
  std::array<Matrix, 2> own;                 ///< U^T diag(T 1) U, and the same for V.
  double mass = 1;                           ///< With penalties, the best multiple of T.
  double cost = 0;                           ///< The model's objective.
  std::vector<SparseTerm::Losses> sparse{};  ///< Of the level's sparse terms.
};

/// For the leading `rank` columns of the bases.
Overlap overlap_of(const Plan& plan, const Level& level, const Model& model, int rank,
                   Threads threads);

/// The mean squared distance between the places to which two plans send a node, in Level::blur's
/// units.
double distance_between(const Overlap& a, const Overlap& b, const Model& model);

}  // namespace gromov::multiscale
